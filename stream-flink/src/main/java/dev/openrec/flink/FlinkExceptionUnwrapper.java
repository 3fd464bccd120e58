package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import java.util.Optional;

/** Finds openrec's own words among the exceptions that Flink has wrapped and serialized. */
final class FlinkExceptionUnwrapper {
    private FlinkExceptionUnwrapper() {}

    static Optional<OpenrecException> findOpenrecCause(Throwable failure) {
        ClassLoader classes = FlinkExceptionUnwrapper.class.getClassLoader();
        return org.apache.flink.util.ExceptionUtils.findSerializedThrowable(failure, OpenrecException.class, classes)
                .or(() -> org.apache.flink.util.ExceptionUtils.findSerializedThrowable(
                                failure, OutOfMemoryError.class, classes)
                        .map(OpenrecException::outOfMemory))
                .or(() -> org.apache.flink.util.ExceptionUtils.findThrowableWithMessage(
                                failure, "No space left on device")
                        .map(full -> new OutageException("Flink cannot write its state", full)));
    }
}
