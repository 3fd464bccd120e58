package dev.openrec.core.fold;

/** Counts distinct values exactly. The engine supplies the implementation, because a large count must spill to disk. */
public interface DistinctCounter {
    void add(String value);

    /** Returns the count and releases the counter's resources. It may be called only once. */
    long finish();
}
