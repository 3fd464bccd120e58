package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.FileLocation;
import dev.openrec.serving.redis.RedisReader;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns keys that were written straight to Redis into messages, so that the user can import them into history. A user
 * or item gets the {@code occurredAt} 0, so that any other mutation wins over it. A set's member becomes one event,
 * whose time is the member's score.
 */
final class ExtraKeyExporter implements Closeable {
    private final @Nullable FileLocation folder;
    private final RedisReader reader;
    private final AuditFindings findings;
    private @Nullable OutputStream out;

    /** Saves nothing if {@code folder} is null. */
    ExtraKeyExporter(@Nullable FileLocation folder, RedisReader reader, AuditFindings findings) {
        this.folder = folder;
        this.reader = reader;
        this.findings = findings;
    }

    /** Snapshots and {@code new:} sets are not saved, since they are derived from the other kinds. */
    void saveKeys(RedisKeyKind kind, List<String> keys) {
        if (folder != null && kind == RedisKeyKind.EVENT_SETS) {
            Iterator<RedisReader.SortedSetValue> sets =
                    reader.readSortedSets(keys).iterator();
            keys.forEach(key -> saveMembers(key, sets.next().scores()));
        } else if (folder != null && (kind == RedisKeyKind.USERS || kind == RedisKeyKind.ITEMS)) {
            EntityType type = kind == RedisKeyKind.USERS ? EntityType.USER : EntityType.ITEM;
            reader.readStrings(keys).forEach(json -> save(json.bytes(), type));
        }
    }

    void saveMembers(String key, Map<String, Double> scores) {
        if (folder == null) {
            return;
        }
        RedisKeys.EventSet set = RedisKeys.eventSet(key);
        if (DislikeParser.isDislike(set.action())) {
            // The members of a dislike set do not name the event's item, so no event can be made from them.
            findings.add(AuditFindings.Counter.UNSAVED, scores.size());
            return;
        }
        scores.forEach((member, score) -> {
            ObjectNode event = JsonNodeFactory.instance
                    .objectNode()
                    .put("userId", set.userId())
                    // OpenRec's loader puts quotes around its members, and rec-server strips them in the same way.
                    .put("itemId", member.replaceAll("^\"|\"$", ""))
                    .put("scene", set.scene())
                    .put("type", set.action())
                    .put("time", Long.toString(score.longValue()));
            save(event.toString().getBytes(UTF_8), EntityType.EVENT);
        });
    }

    @Override
    public void close() throws IOException {
        if (out != null) {
            out.close();
        }
    }

    private void save(byte[] entityJson, EntityType type) {
        try {
            byte[] message = KafkaMessageDecoder.decode(entityJson, type, 0, 0, Instant.EPOCH)
                    .line();
            if (out == null) {
                FileLocation file =
                        requireNonNull(folder).resolve(UUID.randomUUID().toString());
                findings.extraFiles.add(file);
                out = new BufferedOutputStream(file.create());
            }
            out.write(message);
            out.write('\n');
            findings.add(AuditFindings.Counter.SAVED, 1);
        } catch (RejectionException invalid) {
            findings.add(AuditFindings.Counter.UNSAVED, 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
