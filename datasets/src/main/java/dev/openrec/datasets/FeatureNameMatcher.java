package dev.openrec.datasets;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.spelling.NearestWord;
import java.util.Collection;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** Matches the feature names that users type, and suggests the feature that was probably meant by a mistyped one. */
public final class FeatureNameMatcher {
    private FeatureNameMatcher() {}

    /** Returns a sentence that offers the nearest of the names, which must not be empty. */
    public static String suggest(String wrong, Collection<String> names) {
        return "Did you mean " + NearestWord.among(names, wrong) + "? 'openrec catalog " + OptionNameInMessage.LIST
                + "' has all the features.";
    }

    /** A star in the pattern stands for any text. Letter case is ignored. */
    public static boolean matches(String pattern, String name) {
        return FilenameUtils.wildcardMatch(name, pattern.strip(), IOCase.INSENSITIVE);
    }

    public static UsageException noMatch(String option, String pattern, Collection<String> names) {
        return new UsageException(option + ": there is no " + Strings.quote(pattern) + ". " + suggest(pattern, names));
    }
}
