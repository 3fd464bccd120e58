package dev.openrec.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import java.util.Arrays;
import java.util.Optional;

/** Builds state keys for a scene's live items. The keys sort newest first, in {@link NewItemsRule}'s order. */
public record SceneItemSortKeys(byte[] prefix) {
    public static SceneItemSortKeys of(String scene) {
        return new SceneItemSortKeys(
                StateKeyPrefix.SCENE_ITEMS.key().text(scene).toBytes());
    }

    /** Empty if the item is in no scene. */
    public static Optional<byte[]> sortKeyOf(Mutation.OfProfile item) {
        long bits = Double.doubleToLongBits(item.pubTime());
        long descending = bits < 0 ? bits : bits ^ Long.MAX_VALUE;
        return Optional.ofNullable(NewItemsRule.sceneOf(item))
                .map(scene -> new ByteWriter()
                        .raw(of(scene).prefix)
                        .fixed(descending)
                        .raw(reversed(item.identity().getBytes(UTF_8)))
                        .tag(0xFF)
                        .toBytes());
    }

    /** A key that sorts after those of all the scene's items. */
    public byte[] end() {
        return new ByteWriter().raw(prefix).fixed(-1).toBytes();
    }

    public String itemIdIn(byte[] sortKey) {
        return new String(reversed(Arrays.copyOfRange(sortKey, prefix.length + Long.BYTES, sortKey.length - 1)), UTF_8);
    }

    /** Reverses the sort order of UTF-8 text, in place; a second call undoes it. No byte becomes the end byte 0xFF. */
    private static byte[] reversed(byte[] text) {
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) (0xFE - text[i]);
        }
        return text;
    }
}
