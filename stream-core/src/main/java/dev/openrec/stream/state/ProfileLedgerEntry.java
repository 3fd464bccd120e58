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
 * The winning mutation of a user or an item, as the ledger stores it.
 *
 * @param scenesNamed the scenes that any of the item's mutations has named, losers included. An engine stores the
 *     scenes beyond {@link #MAX_SCENES} separately.
 * @param json the profile, or null if it is deleted
 * @param tied whether a different mutation has the same version text in Redis as the winner
 * @param withdrawn see {@link ImportUndoTombstones#withdrawnOccurredAt}
 */
public record ProfileLedgerEntry(
        Mutation.OfProfile winner,
        WinnerProvenance provenance,
        List<String> scenesNamed,
        @Nullable String json,
        boolean tied,
        List<Long> withdrawn) {
    /** Keeps the record small, however many scenes an item's messages name. */
    private static final int MAX_SCENES = 32;

    /** The entry that the message gets if it is the first for its identity. */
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

    /** Reads only the version at the start of the record. */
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

    /** Returns the entry to store after this incoming entry is resolved against the stored one. */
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

    /** Whether the item's mutations may have named more scenes than this entry lists. */
    public boolean mayHaveDroppedScenes() {
        return scenesNamed.size() == MAX_SCENES;
    }

    /** The scenes that an earlier entry of the item lists, and this entry does not. */
    public List<String> scenesDroppedSince(@Nullable ProfileLedgerEntry earlier) {
        return earlier == null || !earlier.mayHaveDroppedScenes()
                ? List.of()
                : earlier.scenesNamed.stream()
                        .filter(scene -> !scenesNamed.contains(scene))
                        .toList();
    }

    /** The write that sets or deletes the profile, and removes an item from the scenes that it has left. */
    public RedisWrite toWrite() {
        return toWriteLeaving(scenesNamed);
    }

    /** Like {@link #toWrite}, but removes the item from the given scenes, except from its current one. */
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
