package dev.openrec.history.spelling;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the valid word that a user probably meant by a mistyped one. */
public final class NearestWord {
    /** Only this much of the mistyped word is compared, so that a huge one costs no more. */
    private static final int MAX_COMPARED_CHARS = 200;

    private NearestWord() {}

    /** Returns the word with the least edit distance, ignoring letter case. Of equally near words, the one with the fewest other
     * letters wins, since letters are often swapped. There must be at least one word. */
    public static String among(Collection<String> words, String mistyped) {
        return Collections.min(
                words,
                Comparator.<String>comparingInt(word -> distance(mistyped, word))
                        .thenComparingLong(word -> word.chars()
                                .filter(letter -> mistyped.indexOf(letter) < 0)
                                .count()));
    }

    public static int distance(String mistyped, String word) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(
                        StringUtils.left(mistyped, MAX_COMPARED_CHARS).toLowerCase(Locale.ROOT),
                        word.toLowerCase(Locale.ROOT));
    }
}
