package dev.openrec.stream.run;

import dev.openrec.core.Progress;
import java.time.Clock;

/** What every part of a running stream is handed. */
public record Context(Policy policy, Clock clock, Progress progress, Vitals vitals) {}
