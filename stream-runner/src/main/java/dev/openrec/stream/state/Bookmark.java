package dev.openrec.stream.state;

import dev.openrec.stream.records.Records;
import dev.openrec.stream.source.Position;
import java.util.List;

/**
 * What a commit of the state stands for.
 *
 * @param layout whatever decides which cells and rows the state keeps
 * @param receiptRevision that of the last receipt that the state had left in Redis
 * @param newestCounted the time of the latest event that has ever been counted
 */
public record Bookmark(int format, String layout, List<Position> positions, long receiptRevision, long newestCounted) {
    /** Of the whole state. */
    static final int FORMAT = Records.FORMAT;
}
