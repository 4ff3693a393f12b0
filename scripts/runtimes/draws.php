<?php
// Draws from mt_rand, and from PHP's xoshiro256**.
$seed = (int) $argv[2];
$xoshiro = new Random\Engine\Xoshiro256StarStar($seed);
mt_srand($seed);
for ($round = 0; $round < 200; $round++) {
    if ($argv[1] === 'xoshiro256') {
        echo unpack('P', $xoshiro->generate())[1], "\n";
        continue;
    }
    $draws = [mt_rand(), mt_rand(1, 6), mt_rand(0, 7), mt_rand(-5, 1500000000), rand(1, 100)];
    $deck = range(0, 9);
    shuffle($deck);
    echo implode(' ', [...$draws, ...$deck]), "\n";
}
