package dev.openrec.stream.replay;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.kafka.KafkaAddress;

/**
 * What to send, and where to.
 *
 * @param source a file of JSON lines, or a folder of them
 * @param typeIfBare for bare messages outside a folder that is named for their type
 * @param perSecond 0 for no limit
 */
public record ReplayRequest(
        FileLocation source, EntityType typeIfBare, KafkaAddress kafka, double perSecond, boolean shiftToNow) {}
