package dev.openrec.stream.replay;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.kafka.KafkaAddress;

/**
 * The input and destination of a replay.
 *
 * @param source a file of JSON lines, or a folder of such files
 * @param typeIfBare the type of messages that have no envelope, unless the name of their folder gives a type
 * @param perSecond the most messages to send in a second; 0 for no limit
 */
public record KafkaReplayRequest(
        FileLocation source, EntityType typeIfBare, KafkaAddress kafka, double perSecond, boolean shiftToNow) {}
