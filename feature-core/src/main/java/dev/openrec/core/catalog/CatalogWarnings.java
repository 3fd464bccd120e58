package dev.openrec.core.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.WindowText;
import dev.openrec.core.message.Strings;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Warns about feature definitions that are valid but probably not what their author meant. */
public final class CatalogWarnings {
    private static final Set<String> USUAL_ACTIONS = BuiltInFeatures.CATALOG.actions();

    private CatalogWarnings() {}

    public static List<String> about(String key, Feature feature) {
        List<String> warnings = new ArrayList<>();
        List<Duration> windows = feature.windows();
        if (feature instanceof Feature.Numeric
                && !windows.isEmpty()
                && !RankEngineRecomputedFeatures.refreshes(feature.name())) {
            warnings.add(
                    "rank-engine will not refresh " + key
                            + ", so the stream writes a snapshot again whenever an event leaves that window. Without a stream, only backfill and rebuild do.");
        }
        RankEngineRecomputedFeatures.windowNamedBy(feature.name())
                .filter(named ->
                        windows.stream().noneMatch(window -> named.equals(BigInteger.valueOf(window.toSeconds()))))
                .ifPresent(named -> warnings.add(key + " covers "
                        + (windows.isEmpty() ? "its lifetime" : WindowText.of(windows.get(0)))
                        + ", whatever its name says."));
        feature.actions()
                .distinct()
                .filter(action -> !USUAL_ACTIONS.contains(action))
                .filter(action -> Stream.of(action.split("[,|]"))
                        .anyMatch(part -> USUAL_ACTIONS.contains(part.strip().toLowerCase(Locale.ROOT))))
                .forEach(action -> warnings.add(key + " takes only events whose type is exactly "
                        + Strings.quote(action) + ". Letter case counts, and several actions are a list."));
        return warnings;
    }

    static Optional<String> aboutSkipped(FeatureDeclaration declaration) {
        JsonNode json = declaration.json();
        boolean looksLikeOurs = declaration.online().booleanValue()
                && json.has("aggregation")
                && json.at("/source/logical_entity").asText().startsWith("event");
        return looksLikeOurs
                ? Optional.of("openrec does not compute " + declaration.key() + ": its group is "
                        + Strings.quote(declaration.group()) + ", not \"behavior\".")
                : Optional.empty();
    }
}
