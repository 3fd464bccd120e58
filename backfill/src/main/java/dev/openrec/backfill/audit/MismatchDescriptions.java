package dev.openrec.backfill.audit;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes for the user how a key differs from history. */
final class MismatchDescriptions {
    private static final int SHOWN = 3;

    private MismatchDescriptions() {}

    /** Lists the first few faults, and counts the rest. */
    static String of(List<?> faults) {
        return faults.stream().limit(SHOWN).map(Object::toString).collect(Collectors.joining("; "))
                + (faults.size() > SHOWN ? "; and " + (faults.size() - SHOWN) + " more" : "");
    }

    /** {@code stored} is null if the member is absent, and {@code expected} is null if it should be. */
    static String ofMember(String member, @Nullable Double stored, @Nullable Double expected) {
        if (stored == null) {
            return "lacks " + Strings.quote(member);
        }
        return expected == null
                ? "still has " + Strings.quote(member)
                : Strings.quote(member) + " has the score " + score(stored) + ", not " + score(expected);
    }

    static AuditFindings.Example ofSet(
            RedisKeyKind kind, String key, RedisReader.SortedSetValue stored, List<String> faults) {
        if (!stored.exists()) {
            return new AuditFindings.Example(kind, KeyVerdict.MISSING, key, "");
        }
        return new AuditFindings.Example(
                kind, KeyVerdict.DIFFERENT, key, stored.wrongType() ? "it is not a sorted set" : of(faults));
    }

    private static String score(double score) {
        return Double.isFinite(score) ? DecimalText.plain(score) : Double.toString(score);
    }
}
