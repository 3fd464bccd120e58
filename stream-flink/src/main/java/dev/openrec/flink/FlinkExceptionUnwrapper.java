package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import java.util.Optional;
import org.apache.flink.util.ExceptionUtils;

/** Finds a failure that openrec can explain among the exceptions that Flink has wrapped and serialized. */
final class FlinkExceptionUnwrapper {
    private FlinkExceptionUnwrapper() {}

    static Optional<OpenrecException> findOpenrecCause(Throwable failure) {
        ClassLoader classes = FlinkExceptionUnwrapper.class.getClassLoader();
        return ExceptionUtils.findSerializedThrowable(failure, OpenrecException.class, classes)
                .or(() -> ExceptionUtils.findSerializedThrowable(failure, OutOfMemoryError.class, classes)
                        .map(OpenrecException::outOfMemory))
                .or(() -> ExceptionUtils.findThrowableWithMessage(failure, "No space left on device")
                        .map(full -> new OutageException("Flink cannot write its state", full)));
    }
}
