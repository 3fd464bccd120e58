package dev.openrec.core.snapshot;

/** A feature or field whose stored value differs from the value computed from history. */
public record SnapshotDifference(String name, String stored, String expected) {
    static final String ABSENT = "nothing";

    @Override
    public String toString() {
        return name + " is " + stored + ", not " + expected;
    }
}
