package dev.openrec.cli.output;

import java.util.List;
import java.util.Map;

/** A command's result in both of its forms. */
public interface CommandOutput {
    List<String> lines();

    /** Maps, lists, records and scalars. */
    Map<String, Object> json();
}
