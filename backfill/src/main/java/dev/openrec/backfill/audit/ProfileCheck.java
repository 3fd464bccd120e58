package dev.openrec.backfill.audit;

import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.serving.redis.RedisReader;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds each user or item, and its {@code mutation:} key, against its winning mutation. */
record ProfileCheck(RedisKeyKind kind) implements AuditTaskConfig.KeyCheck<ResolvedProfile> {
    @Override
    public int weightOf(ResolvedProfile profile) {
        return profile.winner().line().length >> 10;
    }

    @Override
    public void check(List<ResolvedProfile> batch, AuditTaskContext context) {
        List<RedisReader.StringValue> stored = context.reader.readStrings(batch.stream()
                .map(ResolvedProfile::mutation)
                .flatMap(winner -> Stream.of(
                        RedisKeys.profile(winner.type(), winner.identity()),
                        RedisKeys.profileVersion(winner.type(), winner.identity())))
                .toList());
        for (int i = 0; i < batch.size(); i++) {
            ResolvedProfile profile = batch.get(i);
            faultIn(kind, profile, stored.get(2 * i), stored.get(2 * i + 1))
                    .ifPresentOrElse(
                            fault -> context.repairWriter()
                                    .write(
                                            RedisWrite.OfProfile.of(profile.winner(), profile.formerScenes())
                                                    .withdrawing(profile.withdrawn()),
                                            context.onRepairOutcome(fault, () -> {})),
                            () -> context.findings.count(kind, KeyVerdict.MATCHING));
        }
    }

    static Optional<AuditFindings.Example> faultIn(
            RedisKeyKind kind,
            ResolvedProfile profile,
            RedisReader.StringValue entity,
            RedisReader.StringValue version) {
        Mutation winner = profile.mutation();
        String key = RedisKeys.profile(winner.type(), winner.identity());
        String expectedVersion = RedisKeys.versionText(winner.version());
        boolean deleted = winner.version().deleted();
        String detail;
        if (!deleted && !entity.exists()) {
            return Optional.of(new AuditFindings.Example(kind, KeyVerdict.MISSING, key, ""));
        } else if (deleted && entity.exists()) {
            detail = "history has deleted it";
        } else if (!deleted
                && !isSameJson(entity.text(), Strings.asStored(profile.winner().entityJson()))) {
            detail = "its JSON is not that of its winning mutation";
        } else if (!version.text().equals(expectedVersion)) {
            detail = "its mutation: key is " + (version.exists() ? Strings.quote(version.text()) : "absent") + ", not "
                    + Strings.quote(expectedVersion);
        } else {
            return Optional.empty();
        }
        return Optional.of(new AuditFindings.Example(kind, KeyVerdict.DIFFERENT, key, detail));
    }

    /** Another writer may escape other characters. */
    private static boolean isSameJson(String stored, String expected) {
        try {
            return stored.equals(expected) || JsonTreeParser.parse(stored).equals(JsonTreeParser.parse(expected));
        } catch (RejectionException damaged) {
            return false;
        }
    }
}
