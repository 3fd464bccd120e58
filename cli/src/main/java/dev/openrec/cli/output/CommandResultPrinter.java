package dev.openrec.cli.output;

/** A command's result, which can be printed as text or as JSON. */
public interface CommandResultPrinter {
    void describe(ConsoleTextBuilder text);

    /**
     * Returns the record that {@code --json} prints, or the bytes of a stored JSON document. Users' scripts depend on
     * the names and the order of the record's components.
     */
    default Object json() {
        return this;
    }
}
