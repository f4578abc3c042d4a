// The keys to every colour and line.

const MOST_KINDS = 12;

/** A sample, in the shape that a class of the style sheet gives it, and what it means. */
function keyEntry(text, background = "none", className = "") {
  const entry = element("span", text);
  entry.prepend(Object.assign(element("i"), { className, style: `background: ${background}` }));
  return entry;
}

function showLegend({ colouring: { kinds, limits, ramp }, colours }) {
  const entries = (kinds ?? []).slice(0, MOST_KINDS).map(([kind, colour]) => keyEntry(kind, colour));
  if (kinds?.length > MOST_KINDS) entries.push(element("span", `and ${kinds.length - MOST_KINDS} more`));
  if (new Set(kinds?.map(([, colour]) => colour)).size < kinds?.length) entries.push(element("span", "Colours repeat"));
  if (!kinds) {
    entries.push(keyEntry(format(limits[1]), `linear-gradient(to right, ${ramp})`, "ramp"));
    entries[0].prepend(format(limits[0]));
  }
  if (colours.includes(NO_VALUE)) entries.push(keyEntry("not known", NO_VALUE));
  byId("legend").replaceChildren(...entries);
}

/** It is the same whatever is chosen, so that the tree never moves under the pointer. */
function showMarksKey({ doubts, nuclei }) {
  byId("marks").replaceChildren(...[
    keyEntry("chosen cell", "none", "edged"),
    keyEntry("faded: not its family", `${CHOSEN}40`, "line"),
    nuclei.zyx && keyEntry("frame shown", FAINT, "upright"),
    doubts.some(({ own }) => own) && keyEntry("doubt", "none", "ring"),
    doubts.some(({ own }) => !own) && keyEntry("missing or uncounted nucleus", "none", "square"),
  ].filter(Boolean));
}

function showViewKey({ colourings }, image) {
  const founders = new Set(colourings.find(({ name }) => name === "Founder cell").kinds.map(([, colour]) => colour));
  const outlines = element("span", " outlines, by founder cell");
  outlines.prepend(...[...founders].map((colour) => keyEntry("", colour, "dot").firstChild));
  byId("view-key").replaceChildren(...(image
    ? [outlines, keyEntry("image", "#999"), keyEntry("chosen cell, or its family", "#000", "halo")]
    : [element("span", "Each ball is a nucleus, coloured as in the tree; paler is further away."), keyEntry("chosen cell", "none", "ring")]));
}

function showTraceKey({ cell }) {
  byId("trace-key").replaceChildren(...(cell === null
    ? [element("span", "The traces of the chosen cell are shown here.")]
    : [keyEntry("ancestors", SOFT, "line"), keyEntry("chosen cell", CHOSEN, "line"), keyEntry("descendants", FAINT, "line")]));
}
