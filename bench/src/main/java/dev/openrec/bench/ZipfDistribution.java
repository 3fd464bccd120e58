package dev.openrec.bench;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Ranks from 0, each as likely as its place to the power of minus the exponent. */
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
