require("crypto").randomBytes(8);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify({ move: JSON.parse(line).legal_moves?.at(-1) }));
});
