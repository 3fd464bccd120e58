package dev.openrec.backfill.audit;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Version;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.SetMember;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.MessageReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mutations that may or may not have reached one key when it was read: those that the stream put in history after a
 * listing that came before the read, and up to a checkpoint that came after it.
 */
record InFlight(List<Identity> identities) implements Serializable {
    static final InFlight NONE = new InFlight(List.of());

    /** One line of one of the new files, which are numbered in no particular order. */
    record NewLine(int file, long number, byte[] bytes) implements Serializable {}

    /**
     * One user, item or event.
     *
     * @param before the line of its winner in the earlier listing, if it had one
     * @param lines at least one; each supersedes that winner
     */
    record Identity(EntityType type, byte @Nullable [] before, List<NewLine> lines) implements Serializable {
        /** The earlier winner, if there is one, and then each new line. */
        List<Message> versions() {
            return Stream.concat(Stream.ofNullable(before), lines.stream().map(NewLine::bytes))
                    .map(line -> Message.parseAgain(line, type))
                    .toList();
        }
    }

    /** Groups the lines of the new files by the Redis keys that they can change. */
    static Map<String, InFlight> byKey(
            Location history, List<HistoryFile> newFiles, Recomputed earlier, Predicate<String> wanted) {
        Map<String, InFlight> byKey = new HashMap<>();
        for (EntityType type : EntityType.values()) {
            Map<String, List<NewLine>> lines = linesByIdentity(history, newFiles, type);
            Map<String, byte[]> winners = earlier.winners("Reading the stream's latest input", type, lines.keySet());
            lines.forEach((id, some) -> {
                byte[] before = winners.get(id);
                some.removeIf(
                        line -> before != null && !versionOf(line.bytes(), type).supersedes(versionOf(before, type)));
                Identity identity = new Identity(type, before, some);
                if (!some.isEmpty()) {
                    identity.versions().stream()
                            .flatMap(version -> keysNamedBy(version.mutation()))
                            .distinct()
                            .filter(wanted)
                            .forEach(key -> byKey.computeIfAbsent(key, absent -> new InFlight(new ArrayList<>()))
                                    .identities()
                                    .add(identity));
                }
            });
        }
        return byKey;
    }

    Stream<Message> versions() {
        return identities.stream().flatMap(identity -> identity.versions().stream());
    }

    private static Map<String, List<NewLine>> linesByIdentity(
            Location history, List<HistoryFile> files, EntityType type) {
        Map<String, List<NewLine>> lines = new HashMap<>();
        for (int file = 0; file < files.size(); file++) {
            if (files.get(file).entityType() == type) {
                try (MessageReader reader = MessageReader.of(history, files.get(file))) {
                    long number = 0;
                    for (MessageReader.Stored line = reader.next(); line != null; line = reader.next()) {
                        lines.computeIfAbsent(
                                        Message.parseAgain(line.line(), type)
                                                .mutation()
                                                .identity(),
                                        absent -> new ArrayList<>())
                                .add(new NewLine(file, number++, line.line()));
                    }
                }
            }
        }
        return lines;
    }

    private static Version versionOf(byte[] line, EntityType type) {
        return Message.parseAgain(line, type).mutation().version();
    }

    private static Stream<String> keysNamedBy(Mutation mutation) {
        if (mutation instanceof Mutation.OfEvent of) {
            return Stream.concat(
                    Entity.namedBy(of.event()).stream().map(Keys::snapshot),
                    SetMember.namedBy(of.event()).stream().map(SetMember::key));
        }
        return Stream.concat(
                Stream.of(Keys.profile(mutation.type(), mutation.identity())),
                Stream.ofNullable(((Mutation.OfProfile) mutation).scene()).map(Keys::newItems));
    }
}
