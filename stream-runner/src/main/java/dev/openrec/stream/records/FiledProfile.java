package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user's or item's winning mutation.
 *
 * @param scenesNamed by any of the item's mutations, losers included
 * @param json null if it is deleted
 */
public record FiledProfile(
        Mutation.OfProfile winner,
        Standing standing,
        List<String> scenesNamed,
        @Nullable String json,
        boolean tied) {
    /** As it is filed if it is its identity's first. */
    public static FiledProfile of(Message message, Standing standing) {
        Mutation.OfProfile profile = (Mutation.OfProfile) message.mutation();
        return new FiledProfile(
                profile,
                standing,
                Stream.ofNullable(profile.scene()).toList(),
                Write.OfProfile.of(message, List.of()).json(),
                false);
    }

    public static FiledProfile read(byte[] record, EntityType type, String id) {
        ByteReader in = new ByteReader(record);
        return new FiledProfile(
                MutationCodec.readProfile(in, type, id),
                Standing.read(in),
                in.list(ByteReader::text),
                in.textOrNull(),
                in.flag());
    }

    /** Without reading the rest of the record. */
    public static boolean isDeleted(byte[] record) {
        return MutationCodec.readVersion(new ByteReader(record)).deleted();
    }

    public byte[] record() {
        ByteWriter out = standing.write(MutationCodec.write(new ByteWriter(), winner));
        out.number(scenesNamed.size());
        scenesNamed.forEach(out::text);
        return out.text(json).flag(tied).toBytes();
    }

    public Met met() {
        return new Met(winner.version(), standing);
    }

    /** What is to be filed once this incoming one has met the stored one. */
    public FiledProfile meet(@Nullable FiledProfile stored) {
        if (stored == null) {
            return this;
        }
        List<String> scenes = Stream.concat(stored.scenesNamed.stream(), scenesNamed.stream())
                .distinct()
                .toList();
        boolean ties = !winner.version().equals(stored.winner.version())
                && Keys.versionText(winner.version()).equals(Keys.versionText(stored.winner.version()));
        return winner.version().supersedes(stored.winner.version())
                ? new FiledProfile(winner, standing, scenes, json, ties)
                : new FiledProfile(stored.winner, stored.standing, scenes, stored.json, stored.tied || ties);
    }

    /** Sets or deletes it, and takes it out of the scenes that it has left. */
    public Write write() {
        String scene = NewItems.sceneOf(winner);
        return new Write.OfProfile(
                winner,
                json,
                scenesNamed.stream().filter(named -> !named.equals(scene)).toList(),
                tied);
    }
}
