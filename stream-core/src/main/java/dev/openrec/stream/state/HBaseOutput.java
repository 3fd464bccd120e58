package dev.openrec.stream.state;

/** Whether a stream writes HBase rows as well as Redis keys. */
public enum HBaseOutput {
    ENABLED,
    DISABLED
}
