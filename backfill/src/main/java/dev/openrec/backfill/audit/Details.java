package dev.openrec.backfill.audit;

import dev.openrec.core.message.Decimals;
import dev.openrec.core.message.Text;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.stores.redis.RedisReader;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words for what is wrong with a key. */
final class Details {
    private static final int SHOWN = 3;

    private Details() {}

    /** The first few. */
    static String of(List<?> faults) {
        return faults.stream().limit(SHOWN).map(Object::toString).collect(Collectors.joining("; "))
                + (faults.size() > SHOWN ? "; and " + (faults.size() - SHOWN) + " more" : "");
    }

    /** A score is null where the member is absent. */
    static String ofMember(String member, @Nullable Double stored, @Nullable Double expected) {
        if (stored == null) {
            return "lacks " + Text.quote(member);
        }
        return expected == null
                ? "still has " + Text.quote(member)
                : Text.quote(member) + " has the score " + score(stored) + ", not " + score(expected);
    }

    static Findings.Example ofSet(KeyKind kind, String key, RedisReader.Members stored, List<String> faults) {
        if (!stored.exists()) {
            return new Findings.Example(kind, Verdict.MISSING, key, "");
        }
        return new Findings.Example(
                kind, Verdict.DIFFERENT, key, stored.wrongType() ? "it is not a sorted set" : of(faults));
    }

    private static String score(double score) {
        return Double.isFinite(score) ? Decimals.plain(score) : Double.toString(score);
    }
}
