import { execFile } from "node:child_process";
import { homedir } from "node:os";

// Longer than rein waits for a person's answer.
export const timeoutMs = 60_000;

// ask resolves to rein's answer to an event, and rejects on anything else.
export function ask(event, signal) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(event);
    const env = { ...process.env, PATH: `${process.env.PATH}:${homedir()}/.local/share/rein/bin` };
    const options = { env, signal, timeout: timeoutMs, killSignal: "SIGKILL", maxBuffer: 64 << 20 };
    const child = execFile("rein", ["hook", "openclaw"], options, (error, stdout, stderr) => {
      const answer = error ? undefined : parse(stdout);
      if (answer) resolve(answer);
      else reject(new Error(explain(error, stderr)));
    });
    child.stdin.on("error", () => {}); // the exit status tells
    child.stdin.end(input);
  });
}

function parse(output) {
  try {
    const answer = JSON.parse(output);
    return ["pass", "block"].includes(answer.decision) ? answer : undefined;
  } catch {
    return undefined;
  }
}

function explain(error, stderr) {
  if (!error) return "rein's answer is not understood (hook-failed)";
  if (error.code === "ENOENT") return "the rein binary is not found (binary-missing). A person must install rein, then run: rein hook openclaw install";
  if (error.killed) return "rein did not answer in time (hook-failed)";
  return `${stderr.trim().slice(0, 2000) || `rein ended with ${error.signal ?? error.code}`} (hook-failed)`;
}
