package dev.openrec.backfill.audit;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.serving.redis.RedisReader;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares each user or item, and its {@code mutation:} version key, with its winning mutation. */
record RedisProfileCheck() implements AuditTaskConfig.KeyCheck<ResolvedProfile> {
    @Override
    public int weightOf(ResolvedProfile profile) {
        return profile.winner().line().length >> 10;
    }

    @Override
    public void check(List<ResolvedProfile> batch, AuditTaskContext context) {
        List<RedisReader.StringValue> stored = context.reader.readStrings(batch.stream()
                .map(ResolvedProfile::mutation)
                .flatMap(winner -> Stream.of(keyOf(winner), RedisKeys.profileVersion(winner.type(), winner.identity())))
                .toList());
        for (int i = 0; i < batch.size(); i++) {
            ResolvedProfile profile = batch.get(i);
            Optional<AuditFindings.Example> mismatch =
                    compare(profile.winner(), stored.get(2 * i), stored.get(2 * i + 1));
            if (mismatch.isEmpty()) {
                context.findings.count(kindOf(profile.mutation()), KeyVerdict.MATCHING);
            } else {

                context.writerFor(AuditTaskConfig.Action.REPAIR)
                        .write(profile.toWrite(), outcome -> context.recordMismatch(mismatch.get(), outcome));
            }
        }
    }

    static String keyOf(Mutation profile) {
        return RedisKeys.profile(profile.type(), profile.identity());
    }

    /** Returns empty if the stored profile and its version key both match the winner. */
    static Optional<AuditFindings.Example> compare(
            Message winner, RedisReader.StringValue profile, RedisReader.StringValue version) {
        Mutation mutation = winner.mutation();
        String expectedVersion = RedisKeys.versionText(mutation.version());
        boolean deleted = mutation.version().deleted();
        String detail;
        if (!deleted && !profile.exists()) {
            return Optional.of(new AuditFindings.Example(kindOf(mutation), KeyVerdict.MISSING, keyOf(mutation), ""));
        } else if (deleted && profile.exists()) {
            detail = "history has deleted it";
        } else if (!deleted && !isSameJson(profile.text(), Strings.asStored(winner.entityJson()))) {
            detail = "its JSON is not that of its winning mutation";
        } else if (!version.text().equals(expectedVersion)) {
            detail = "its mutation: key is " + (version.exists() ? Strings.quote(version.text()) : "absent") + ", not "
                    + Strings.quote(expectedVersion);
        } else {
            return Optional.empty();
        }
        return Optional.of(new AuditFindings.Example(kindOf(mutation), KeyVerdict.DIFFERENT, keyOf(mutation), detail));
    }

    private static RedisKeyKind kindOf(Mutation profile) {
        return profile.type() == EntityType.ITEM ? RedisKeyKind.ITEMS : RedisKeyKind.USERS;
    }

    /** Falls back to comparing parsed trees, since another writer may escape characters differently. */
    private static boolean isSameJson(String stored, String expected) {
        try {
            return stored.equals(expected) || JsonTreeParser.parse(stored).equals(JsonTreeParser.parse(expected));
        } catch (RejectionException damaged) {
            return false;
        }
    }
}
