package dev.openrec.rebuild.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;

/** Processes one partition on an executor, and returns a small result. Spark may run a task twice. */
public interface PartitionTask<T, R extends Serializable> extends Serializable {
    R run(Iterator<T> partition) throws IOException;
}
