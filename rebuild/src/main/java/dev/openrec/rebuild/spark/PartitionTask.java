package dev.openrec.rebuild.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;

/** Works through one partition on an executor, and returns something small. Spark may run it twice. */
public interface PartitionTask<T, R extends Serializable> extends Serializable {
    R run(Iterator<T> partition) throws IOException;
}
