package dev.openrec.datasets;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helps with a name that was mistyped. */
public final class FeatureNameSuggester {
    private FeatureNameSuggester() {}

    /** A sentence that offers the nearest of some names, at least one. */
    public static String suggest(String wrong, Collection<String> names) {
        String typed = wrong.toLowerCase(Locale.ROOT);
        return "Did you mean "
                + Collections.min(
                        names,
                        Comparator.comparing(
                                name -> LevenshteinDistance.getDefaultInstance().apply(typed, name)))
                + "? 'openrec catalog --list' has all the features.";
    }
}
