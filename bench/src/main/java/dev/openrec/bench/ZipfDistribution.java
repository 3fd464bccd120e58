package dev.openrec.bench;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Draws ranks from a Zipf distribution: rank {@code r}, counted from 0, has the weight {@code (r + 1)^-exponent}. */
final class ZipfDistribution {
    private final double[] upTo;

    ZipfDistribution(int ranks, double exponent) {
        upTo = new double[ranks];
        Arrays.setAll(upTo, rank -> Math.pow(rank + 1.0, -exponent));
        for (int rank = 1; rank < ranks; rank++) {
            upTo[rank] += upTo[rank - 1];
        }
    }

    int draw(SplittableRandom random) {
        int found = Arrays.binarySearch(upTo, random.nextDouble(upTo[upTo.length - 1]));
        return found >= 0 ? found : -found - 1;
    }
}
