package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import java.util.Optional;

/** Finds openrec's own words among the exceptions that Flink has wrapped and serialized. */
final class Causes {
    private Causes() {}

    static Optional<OpenrecException> explained(Throwable failure) {
        ClassLoader classes = Causes.class.getClassLoader();
        return org.apache.flink.util.ExceptionUtils.findSerializedThrowable(failure, OpenrecException.class, classes)
                .or(() -> org.apache.flink.util.ExceptionUtils.findSerializedThrowable(
                                failure, OutOfMemoryError.class, classes)
                        .map(OpenrecException::outOfMemory));
    }
}
