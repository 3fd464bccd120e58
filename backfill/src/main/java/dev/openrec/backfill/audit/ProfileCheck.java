package dev.openrec.backfill.audit;

import dev.openrec.core.message.JsonText;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Text;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.rebuild.Profile;
import dev.openrec.stores.redis.RedisReader;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds each user or item, and its {@code mutation:} key, against its winning mutation. */
record ProfileCheck(KeyKind kind) implements Audit.Check<Profile> {
    @Override
    public int weightOf(Profile profile) {
        return profile.winner().line().length >> 10;
    }

    @Override
    public void check(List<Profile> batch, Desk desk) {
        List<RedisReader.Value> stored = desk.reader.values(batch.stream()
                .map(Profile::mutation)
                .flatMap(winner -> Stream.of(
                        Keys.profile(winner.type(), winner.identity()),
                        Keys.profileVersion(winner.type(), winner.identity())))
                .toList());
        for (int i = 0; i < batch.size(); i++) {
            Profile profile = batch.get(i);
            faultIn(kind, profile, stored.get(2 * i), stored.get(2 * i + 1))
                    .ifPresentOrElse(
                            fault -> desk.repairer()
                                    .profile(
                                            profile.winner(),
                                            profile.scenesLeft(),
                                            profile.withdrawn(),
                                            desk.fault(fault, () -> {})),
                            () -> desk.findings.count(kind, Verdict.MATCHING));
        }
    }

    static Optional<Findings.Example> faultIn(
            KeyKind kind, Profile profile, RedisReader.Value entity, RedisReader.Value version) {
        Mutation winner = profile.mutation();
        String key = Keys.profile(winner.type(), winner.identity());
        String expectedVersion = Keys.versionText(winner.version());
        boolean deleted = winner.version().deleted();
        String detail;
        if (!deleted && !entity.exists()) {
            return Optional.of(new Findings.Example(kind, Verdict.MISSING, key, ""));
        } else if (deleted && entity.exists()) {
            detail = "history has deleted it";
        } else if (!deleted
                && !isSameJson(entity.text(), Text.asStored(profile.winner().entityJson()))) {
            detail = "its JSON is not that of its winning mutation";
        } else if (!version.text().equals(expectedVersion)) {
            detail = "its mutation: key is " + (version.exists() ? Text.quote(version.text()) : "absent") + ", not "
                    + Text.quote(expectedVersion);
        } else {
            return Optional.empty();
        }
        return Optional.of(new Findings.Example(kind, Verdict.DIFFERENT, key, detail));
    }

    /** Another writer may escape other characters. */
    private static boolean isSameJson(String stored, String expected) {
        try {
            return stored.equals(expected) || JsonText.parse(stored).equals(JsonText.parse(expected));
        } catch (Rejection damaged) {
            return false;
        }
    }
}
