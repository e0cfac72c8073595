// A scrolling list of rows of one height, which builds them only when they come near the view.

const ROWS_PER_CHUNK = 40;

// Fills `body` anew. `buildRow(parent, index)` makes one row. Call the result whenever more may have come into view.
function longList(body, count, rowHeight, buildRow) {
  body.replaceChildren();
  const whole = element(body, "div", "window");
  const chunkHeight = ROWS_PER_CHUNK * rowHeight;
  const built = new Set();
  whole.style.height = `${count * rowHeight}px`;
  return () => {
    const first = Math.max(0, Math.floor(body.scrollTop / chunkHeight - 0.5));
    const end = Math.min(count / ROWS_PER_CHUNK, (body.scrollTop + body.clientHeight) / chunkHeight + 0.5);
    for (let number = first; number < end; number++) {
      if (built.has(number)) continue;
      const chunk = Object.assign(document.createElement("div"), { className: "chunk" });
      chunk.style.top = `${number * chunkHeight}px`;
      for (let i = number * ROWS_PER_CHUNK; i < Math.min(count, (number + 1) * ROWS_PER_CHUNK); i++) buildRow(chunk, i);
      // In order, so that text which is selected across chunks is copied in order.
      whole.insertBefore(chunk, whole.children[[...built].filter((other) => other < number).length] ?? null);
      built.add(number);
    }
  };
}
