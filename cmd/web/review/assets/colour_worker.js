// Finding syntax colours, away from the page. Only positions and classes go back, so the text on the screen is never the library's.

import hljs from "./vendor/highlight.min.js";

/** The library knows most endings as names of their languages. These are the ones that it does not. */
const languages = new Map(Object.entries({
  htm: "xml", vue: "xml", svelte: "xml", csproj: "xml", pyi: "python", bzl: "python", cfg: "ini", gemfile: "ruby", rakefile: "ruby",
  dockerfile: "bash", bats: "bash", gradle: "java", groovy: "java", dart: "java", scala: "kotlin", proto: "cpp", mdx: "markdown",
  node: "js",
}));

/** @param {string} path @param {string} text @returns {Colour[][]} */
function coloursOf(path, text) {
  const ending = /[^./]*$/.exec(path.toLowerCase())?.[0] ?? "";
  const interpreter = /^#!\S*\/(?:env +)?([a-z]+)/.exec(text)?.[1];
  const language = [ending, interpreter ?? ""].map(name => languages.get(name) ?? name).find(name => hljs.getLanguage(name));
  return language ? runsOf(hljs.highlight(text, { language, ignoreIllegals: true }).value) : [];
}

/** Reads the library's markup, which has only spans, entities and text. @param {string} markup */
function runsOf(markup) {
  /** @type {Colour[][]} */
  const lines = [[]];
  const classes = [""];
  let column = 0;
  for (const [token, opened] of markup.matchAll(/<span class="([^"]*)">|<\/span>|&[^;]+;|\n|[^<&\n]+/g)) {
    if (opened !== undefined) classes.push(opened);
    else if (token === "</span>") classes.pop();
    else if (token === "\n") {
      lines.push([]);
      column = 0;
    } else {
      column += token.startsWith("&") ? 1 : token.length;
      const [line, now] = [lines[lines.length - 1], classes[classes.length - 1]];
      if (line.at(-1)?.[1] === now) line.pop();
      line.push([column, now]);
    }
  }
  return lines;
}

addEventListener("message", (/** @type {MessageEvent<{path: string, texts: string[]}>} */ { data }) => {
  postMessage(data.texts.map(text => coloursOf(data.path, text)));
});
