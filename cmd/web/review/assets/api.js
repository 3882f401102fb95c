// Asking the server.

/** The secret is kept where only this origin can read it, port and all, so that a reload and a second tab work. */
let secret = localStorage.getItem("secret") ?? "";

/**
 * @template {keyof Api} Name
 * @param {Name} name
 * @param {Api[Name][0]} request
 * @returns {Promise<Api[Name][1]>}
 */
export async function ask(name, request) {
  const options = { method: "POST", headers: { "X-Rein-Secret": secret }, body: JSON.stringify(request) };
  const response = await fetch(`/api/${name}`, options).catch(() => {
    throw new Error("rein has stopped. To go on, run: rein review open");
  });
  if (response.ok) return response.json();
  throw new Error(inWords(await response.json()));
}

/** @param {Problem} problem */
export function inWords(problem) {
  return [problem.summary, ...(problem.fixes ?? []).map(fix => `${fix.label}: ${fix.command}`)].join("\n");
}

/** Trades the token in the address, if it has one, for the secret. */
export async function enter() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", "/");
  try {
    secret = await ask("enter", { token });
    localStorage.setItem("secret", secret);
  } catch {
    // If another tab used the token, this one has the secret already. If not, the next request says what is wrong.
  }
}
