package dev.openrec.backfill.audit;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code verify} has found in the generation that it started from.
 *
 * @param entitiesChecked the entities whose stored state was compared with their events
 * @param examples whole sentences that describe the first few faults
 */
public record GenerationFindings(long entitiesChecked, long faults, List<String> examples) implements Serializable {
    static final GenerationFindings NONE = new GenerationFindings(0, 0, List.of());
    private static final int MAX_EXAMPLES = 10;

    static GenerationFindings ofFault(String sentence) {
        return new GenerationFindings(0, 1, List.of(sentence));
    }

    GenerationFindings plus(GenerationFindings other) {
        return new GenerationFindings(
                entitiesChecked + other.entitiesChecked,
                faults + other.faults,
                Stream.concat(examples.stream(), other.examples.stream())
                        .limit(MAX_EXAMPLES)
                        .toList());
    }
}
