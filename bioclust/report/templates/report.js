"use strict";
const PAGE = 25;
const PREVIEW = 12;
const byId = (id) => document.getElementById(id);
const { ids, symbols, clusters } = JSON.parse(byId("data").textContent);
const keys = ids.map((id, item) => `${id} ${symbols[item]}`.toLowerCase());
const rows = [...byId("clusters").tBodies[0].rows].map((element, place) => ({
  element,
  clustering: element.cells[0].textContent,
  label: element.cells[1].textContent.toLowerCase(),
  about: (element.querySelector(".about")?.textContent ?? "").toLowerCase(),
  items: clusters[place][0],
  percentages: clusters[place][1],
}));
let limit = PAGE;

// Names only ever become text nodes, never markup.
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function showMembers(row, matches, most) {
  const places = [...row.items.keys()];
  const matched = (place) => matches[row.items[place]];
  const cell = row.element.lastElementChild;
  cell.replaceChildren();
  [...places.filter(matched), ...places.filter((place) => !matched(place))].slice(0, most).forEach((place, n) => {
    const item = row.items[place];
    const name = symbols[item] ? `${symbols[item]} (${ids[item]})` : ids[item];
    cell.append(n ? ", " : "", matched(place) ? element("mark", name) : name);
    if (row.percentages.length) cell.append(element("small", `\u00a0${row.percentages[place]}%`));
  });
  if (places.length > most) {
    const button = element("button", `${(places.length - most).toLocaleString("en")} more`);
    button.addEventListener("click", () => showMembers(row, matches, Infinity));
    cell.append(" ", button);
  }
}

// Commas, semicolons and tabs separate alternatives, so that a list of genes can be pasted.
function search() {
  const query = byId("search").value.toLowerCase().trim();
  const whole = query && (keys.some((key) => key.includes(query)) || rows.some((row) => row.about.includes(query)));
  const words = whole ? [query] : query.split(/[,;\t]/).map((word) => word.trim()).filter(Boolean);
  const has = (text) => words.some((word) => text.includes(word));
  const matches = keys.map(has);
  const clustering = byId("clustering").value;
  let found = 0;
  for (const row of rows) {
    const wanted =
      (!clustering || row.clustering === clustering) &&
      (!words.length || words.includes(row.label) || has(row.about) || row.items.some((item) => matches[item]));
    row.element.hidden = !wanted || ++found > limit;
    if (!row.element.hidden) showMembers(row, matches, PREVIEW);
  }
  byId("count").textContent = `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")} clusters`;
  byId("more").hidden = found <= limit;
}

byId("controls").addEventListener("input", () => {
  limit = PAGE;
  search();
});
byId("more").addEventListener("click", () => {
  limit *= 4;
  search();
});
for (const image of document.images) {
  image.classList.toggle("shrunk", image.clientWidth < Number(image.getAttribute("width")));
  image.addEventListener("click", () => image.matches(".shrunk") && image.classList.toggle("whole"));
}
byId("controls").hidden = false;
search();
