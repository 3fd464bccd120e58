package dev.openrec.core.fold;

/** Counts distinct values exactly. The engine supplies it, since a large one has to leave memory. */
public interface DistinctCounter {
    void add(String value);

    /** The count. It is asked for once, and frees whatever the counter holds. */
    long finish();
}
