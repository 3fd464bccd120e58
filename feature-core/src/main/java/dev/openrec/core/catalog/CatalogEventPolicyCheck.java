package dev.openrec.core.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the event policy, which a catalog states once for all behaviour features. openrec implements only the policy
 * of catalog version 18, so any other value is an error.
 */
final class CatalogEventPolicyCheck {
    private static final String PREFIX = "policies.event_behavior_v1.";
    private static final Set<String> DESCRIPTIVE_TERMS = Set.of("as_of", "description", "identity.trace_id_semantics");
    private static final Map<String, String> SUPPORTED = Map.ofEntries(
            Map.entry("time.field", "event.time"),
            Map.entry("time.basis", "event_time"),
            Map.entry("time.unit", "epoch_seconds"),
            Map.entry("time.timezone", "UTC"),
            Map.entry("time.window_boundary", "[as_of-window, as_of]"),
            Map.entry("identity.deduplication_key", "event.event_id"),
            Map.entry("identity.fallback", "user_id,item_id,scene,type,time,trace_id"),
            Map.entry("identity.mutation_order", "occurred_at; DELETE wins ties"),
            Map.entry("invalid_input.missing_user_id", "reject"),
            Map.entry("invalid_input.missing_item_id", "reject"),
            Map.entry("invalid_input.invalid_time", "reject"),
            Map.entry("invalid_input.invalid_numeric_value", "0"),
            Map.entry("invalid_input.empty_scene", "treat_as_missing"));

    private CatalogEventPolicyCheck() {}

    static List<DriftFinding> findingsIn(FlattenedJson file) {
        List<DriftFinding> findings = new ArrayList<>();
        file.byPath().forEach((path, value) -> {
            if (!path.startsWith(PREFIX) || DESCRIPTIVE_TERMS.contains(path.substring(PREFIX.length()))) {
                return;
            }
            String supported = SUPPORTED.get(path.substring(PREFIX.length()));
            if (!(value.isTextual() ? value.asText() : FlattenedJson.canonicalJson(value)).equals(supported)) {
                findings.add(new DriftFinding(
                        CatalogCompiler.CANNOT_COMPUTE,
                        path,
                        "it is " + file.shown(path),
                        supported == null
                                ? "Remove it: openrec has no such rule."
                                : "Restore the supported value: " + supported));
            }
        });
        return findings;
    }
}
