package dev.openrec.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Users and items, and each scene's live items from the newest down. */
final class ProfileLedger implements Ledger {
    private static final int PAGE = 1000;

    private final Staged store;
    private final NewItems rule;
    /** How many items may have left their place in each scene since it was last topped up. */
    private final Map<String, Long> departures = new HashMap<>();

    /** @param scenesNamed by any of the item's mutations, losers included */
    private record Filed(
            Mutation.OfProfile winner,
            Standing standing,
            List<String> scenesNamed,
            @Nullable String json,
            boolean tied) {}

    ProfileLedger(Staged store, NewItems rule) {
        this.store = store;
        this.rule = rule;
    }

    @Override
    public @Nullable Met apply(Arrived arrived, Consumer<Target> marks) {
        Message message = arrived.message();
        Standing standing = arrived.standing();
        Mutation.OfProfile incoming = (Mutation.OfProfile) message.mutation();
        Target.OfProfile target = new Target.OfProfile(incoming.type(), incoming.identity());
        Filed stored = find(target);
        List<String> scenes = new ArrayList<>(stored == null ? List.of() : stored.scenesNamed());
        if (incoming.scene() != null && !scenes.contains(incoming.scene())) {
            scenes.add(incoming.scene());
            store.put(TargetKeys.of(new Target.OfScene(incoming.scene())), Staged.NOTHING);
        }
        marks.accept(target);
        if (stored != null && !NewItems.placeAlike(stored.winner(), incoming)) {
            // Also for a loser: before a crash it may have come first, and pushed another item out.
            Stream.of(stored.winner(), incoming)
                    .flatMap(item -> Stream.ofNullable(NewItems.sceneOf(item)))
                    .forEach(scene -> {
                        departures.merge(scene, 1L, Long::sum);
                        marks.accept(new Target.OfScene(scene));
                    });
        }
        boolean ties = stored != null
                && !incoming.version().equals(stored.winner().version())
                && Keys.versionText(incoming.version())
                        .equals(Keys.versionText(stored.winner().version()));
        if (stored == null || incoming.version().supersedes(stored.winner().version())) {
            if (stored != null) {
                placeOf(stored.winner()).ifPresent(store::remove);
            }
            placeOf(incoming).ifPresent(place -> store.put(place, Staged.NOTHING));
            file(
                    target,
                    new Filed(
                            incoming,
                            standing,
                            scenes,
                            Write.OfProfile.of(message, List.of()).json(),
                            ties));
        } else {
            file(target, new Filed(stored.winner(), stored.standing(), scenes, stored.json(), stored.tied() || ties));
        }
        return stored == null ? null : new Met(stored.winner().version(), stored.standing());
    }

    void publish(Target.OfProfile target, Consumer<Write> writes) {
        Filed filed = requireNonNull(find(target));
        String scene = NewItems.sceneOf(filed.winner());
        writes.accept(new Write.OfProfile(
                filed.winner(),
                filed.json(),
                filed.scenesNamed().stream()
                        .filter(named -> !named.equals(scene))
                        .toList(),
                filed.tied()));
        if (scene != null) {
            writes.accept(new Write.OfNewItem(filed.winner(), scene));
        }
    }

    /** Adds all the scene's newest items, whatever the set has been through. */
    void refill(String scene, Consumer<Write> writes) {
        addNewest(scene, 0, writes);
    }

    /** For a set that was right at the last flush: each departure since has made room for at most one item, at the end. */
    void topUp(String scene, Consumer<Write> writes) {
        addNewest(scene, rule.maxItems() - requireNonNullElse(departures.remove(scene), 0L), writes);
    }

    private void addNewest(String scene, long firstRank, Consumer<Write> writes) {
        byte[] prefix = Space.SCENE_ITEMS.key().text(scene).toBytes();
        Staged.Scan places =
                store.scan(prefix, new ByteWriter().raw(prefix).fixed(-1).toBytes());
        for (long newer = 0; rule.isLimited() && rule.hasRoomAfter(newer); ) {
            List<byte[]> page = places.next((int) Math.min(PAGE, rule.maxItems() - newer));
            if (page.isEmpty()) {
                return;
            }
            for (byte[] place :
                    page.subList((int) Math.min(page.size(), Math.max(0, firstRank - newer)), page.size())) {
                byte[] id = reversed(Arrays.copyOfRange(place, prefix.length + Long.BYTES, place.length - 1));
                Filed item = requireNonNull(find(new Target.OfProfile(EntityType.ITEM, new String(id, UTF_8))));
                writes.accept(new Write.OfNewItem(item.winner(), scene));
            }
            newer += page.size();
        }
    }

    /** A key that sorts as {@link NewItems} does, newest first. */
    private static Optional<byte[]> placeOf(Mutation.OfProfile item) {
        long bits = Double.doubleToLongBits(item.pubTime());
        long descending = bits < 0 ? bits : bits ^ Long.MAX_VALUE;
        return Optional.ofNullable(NewItems.sceneOf(item))
                .map(scene -> Space.SCENE_ITEMS
                        .key()
                        .text(scene)
                        .fixed(descending)
                        .raw(reversed(item.identity().getBytes(UTF_8)))
                        .tag(0xFF)
                        .toBytes());
    }

    /** Turns the order of UTF-8 text around, and back again. 0xFF stays free to end it. */
    private static byte[] reversed(byte[] text) {
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) (0xFE - text[i]);
        }
        return text;
    }

    private @Nullable Filed find(Target.OfProfile target) {
        byte[] stored = store.get(TargetKeys.of(target));
        if (stored == null) {
            return null;
        }
        ByteReader in = new ByteReader(stored);
        return new Filed(
                MutationCodec.readProfile(in, target.type(), target.id()),
                Standing.read(in),
                in.list(ByteReader::text),
                in.textOrNull(),
                in.flag());
    }

    private void file(Target.OfProfile target, Filed filed) {
        ByteWriter out = filed.standing().write(MutationCodec.write(new ByteWriter(), filed.winner()));
        out.number(filed.scenesNamed().size());
        filed.scenesNamed().forEach(out::text);
        store.put(
                TargetKeys.of(target), out.text(filed.json()).flag(filed.tied()).toBytes());
    }
}
