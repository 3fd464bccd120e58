package dev.openrec.core.snapshot;

/** A feature or field of a snapshot, with what is stored and what history gives. */
public record SnapshotDifference(String name, String stored, String expected) {
    static final String ABSENT = "nothing";

    @Override
    public String toString() {
        return name + " is " + stored + ", not " + expected;
    }
}
