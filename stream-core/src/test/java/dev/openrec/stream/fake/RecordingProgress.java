package dev.openrec.stream.fake;

import dev.openrec.core.ProgressListener;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Records the messages that a job logs. */
public final class RecordingProgress implements ProgressListener {
    public final List<String> messages = Collections.synchronizedList(new ArrayList<>());

    @Override
    public void note(String message) {
        messages.add(message);
    }

    @Override
    public void advance(String step, long done, long total) {}
}
