package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user's or item's winning mutation.
 *
 * @param scenesNamed by any of the item's mutations, losers included. Beyond {@link #MAX_SCENES}, an engine keeps
 *     the earlier ones apart.
 * @param json null if it is deleted
 * @param withdrawn see {@link ImportUndoTombstones#withdrawnOccurredAt}
 */
public record ProfileLedgerEntry(
        Mutation.OfProfile winner,
        WinnerProvenance provenance,
        List<String> scenesNamed,
        @Nullable String json,
        boolean tied,
        List<Long> withdrawn) {
    /** Keeps the record small, however many scenes an item is sent. */
    private static final int MAX_SCENES = 32;

    /** As it is filed if it is its identity's first. */
    public static ProfileLedgerEntry of(Message message, WinnerProvenance provenance) {
        Mutation.OfProfile profile = (Mutation.OfProfile) message.mutation();
        return new ProfileLedgerEntry(
                profile,
                provenance,
                Stream.ofNullable(profile.scene()).toList(),
                RedisWrite.OfProfile.of(message, List.of()).json(),
                false,
                ImportUndoTombstones.withdrawnOccurredAt(message));
    }

    public static ProfileLedgerEntry read(byte[] record, EntityType type, String id) {
        ByteReader in = new ByteReader(record);
        return new ProfileLedgerEntry(
                MutationCodec.readProfile(in, type, id),
                WinnerProvenance.read(in),
                in.list(ByteReader::text),
                in.textOrNull(),
                in.flag(),
                in.list(ByteReader::fixed));
    }

    /** Without reading the rest of the record. */
    public static boolean isDeleted(byte[] record) {
        return MutationCodec.readVersion(new ByteReader(record)).deleted();
    }

    public byte[] record() {
        ByteWriter out = provenance.write(MutationCodec.write(new ByteWriter(), winner));
        out.number(scenesNamed.size());
        scenesNamed.forEach(out::text);
        out.text(json).flag(tied).number(withdrawn.size());
        withdrawn.forEach(out::fixed);
        return out.toBytes();
    }

    public PreviousWinner asPreviousWinner() {
        return new PreviousWinner(winner.version(), provenance);
    }

    /** What is to be filed once this incoming one has met the stored one. */
    public ProfileLedgerEntry resolveAgainst(@Nullable ProfileLedgerEntry stored) {
        if (stored == null) {
            return this;
        }
        List<String> scenes = Stream.concat(stored.scenesNamed.stream(), scenesNamed.stream())
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
        if (scenes.size() > MAX_SCENES) {
            // The arriving scene is the last, so this keeps the scene of whichever mutation wins.
            scenes.remove(scenes.get(0).equals(stored.winner.scene()) ? 1 : 0);
        }
        boolean ties = !winner.version().equals(stored.winner.version())
                && RedisKeys.versionText(winner.version()).equals(RedisKeys.versionText(stored.winner.version()));
        List<Long> allWithdrawn = ImportUndoTombstones.union(stored.withdrawn, withdrawn);
        return winner.version().supersedes(stored.winner.version())
                ? new ProfileLedgerEntry(winner, provenance, scenes, json, ties, allWithdrawn)
                : new ProfileLedgerEntry(
                        stored.winner, stored.provenance, scenes, stored.json, stored.tied || ties, allWithdrawn);
    }

    /** Whether its mutations may have named more scenes than it lists. */
    public boolean mayHaveDroppedScenes() {
        return scenesNamed.size() == MAX_SCENES;
    }

    /** The scenes that an earlier record of the item lists, and this one does not. */
    public List<String> scenesDroppedSince(@Nullable ProfileLedgerEntry earlier) {
        return earlier == null || !earlier.mayHaveDroppedScenes()
                ? List.of()
                : earlier.scenesNamed.stream()
                        .filter(scene -> !scenesNamed.contains(scene))
                        .toList();
    }

    /** Sets or deletes it, and takes it out of the scenes that it has left. */
    public RedisWrite toWrite() {
        return toWriteLeaving(scenesNamed);
    }

    /** Sets or deletes it, and takes it out of those of these scenes that it is not in. */
    public RedisWrite toWriteLeaving(List<String> scenes) {
        String scene = NewItemsRule.sceneOf(winner);
        return new RedisWrite.OfProfile(
                winner,
                json,
                scenes.stream().filter(named -> !named.equals(scene)).toList(),
                tied,
                withdrawn);
    }
}
