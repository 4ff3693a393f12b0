import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Draws from java.util.Random and from SplittableRandom. */
public final class Draws {
    public static void main(String[] arguments) {
        long seed = Long.parseLong(arguments[1]);
        Random random = new Random(seed);
        SplittableRandom splittable = new SplittableRandom(seed);
        for (int round = 0; round < 200; round++) {
            if (arguments[0].equals("splitmix64")) {
                System.out.println(splittable.nextLong() + " " + splittable.nextDouble());
                continue;
            }
            System.out.println(random.nextInt());
            System.out.println(random.nextInt(6) + " " + random.nextInt(8) + " " + random.nextInt(0x40000001));
            System.out.println(random.nextLong() + " " + (random.nextBoolean() ? 1 : 0));
            System.out.println((double) random.nextFloat() + " " + random.nextDouble());
            List<Integer> deck = Arrays.asList(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
            Collections.shuffle(deck, random);
            deck.forEach(System.out::println);
        }
    }
}
