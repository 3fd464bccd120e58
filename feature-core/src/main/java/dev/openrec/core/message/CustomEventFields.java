package dev.openrec.core.message;

import java.util.List;
import java.util.Map;

/**
 * What custom features need of an event, besides the fields that every {@link Event} has. Parsing leaves it empty, and
 * the catalog's projection fills it, so nothing is stored for fields that no feature reads.
 *
 * @param values the projected fields in the projection's order; an empty text is a missing field, or an
 *     identity that no feature needs
 * @param entityIds the name of each custom kind of entity that the event names, with the entity's id
 */
public record CustomEventFields(List<String> values, List<Map.Entry<String, String>> entityIds) {
    public static final CustomEventFields NONE = new CustomEventFields(List.of(), List.of());
}
