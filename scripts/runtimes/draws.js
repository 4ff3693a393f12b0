// Draws from Math.random. The seed is Node's own --random-seed.
const draws = [];
for (let round = 0; round < 200; round += 1) {
  draws.push(Math.random(), Math.floor(Math.random() * 6));
}
console.log(draws.join(" "));
