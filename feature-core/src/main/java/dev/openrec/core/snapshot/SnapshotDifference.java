package dev.openrec.core.snapshot;

/** A feature or field whose stored value differs from the value computed from history. */
public record SnapshotDifference(String name, String stored, String expected) {
    static final String ABSENT = "nothing";

    /** Restates a difference within one time bucket as a difference of the field that holds the buckets. */
    SnapshotDifference inBucket(String field, String second) {
        return new SnapshotDifference(field, stored + " at " + (second + " " + name).strip(), expected);
    }

    @Override
    public String toString() {
        return name + " is " + stored + ", not " + expected;
    }
}
