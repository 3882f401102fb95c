"use strict";
const byId = id => document.getElementById(id);
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...byId("table").tBodies[0].rows];
let texts;

function filter() {
  texts ??= rows.map(row => plain(row.textContent));
  // The table abbreviates ids, and a pasted one may be whole.
  const idLength = rows[0]?.querySelector("code").textContent.length;
  const words = plain(byId("search").value).split(/\s+/).map(word => /^[0-9a-f]{40,}$/.test(word) ? word.slice(0, idLength) : word);
  const kind = byId("kind").value, most = Number(byId("table").dataset.rows);
  let found = 0;
  rows.forEach((row, i) => {
    row.hidden = !(row.matches(kind) && words.every(word => texts[i].includes(word)));
    row.classList.toggle("folded", row.hidden || ++found > most);
  });
  byId("all").hidden = found <= most;
  byId("matches").value = `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
}

byId("filter").addEventListener("input", filter);
byId("filter").hidden = false;
