package dev.openrec.datasets;

import dev.openrec.core.OptionNameInMessage;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests the feature that the user probably meant by a mistyped name. */
public final class FeatureNameSuggester {
    private FeatureNameSuggester() {}

    /** Returns a sentence that offers the nearest of the names, which must not be empty. */
    public static String suggest(String wrong, Collection<String> names) {
        String typed = wrong.toLowerCase(Locale.ROOT);
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        String nearest = Collections.min(names, Comparator.comparing(name -> distance.apply(typed, name)));
        return "Did you mean " + nearest + "? 'openrec catalog " + OptionNameInMessage.LIST + "' has all the features.";
    }
}
