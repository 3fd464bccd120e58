package dev.openrec.ingest.importing;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** The number or percentage of records that may be rejected before the whole import fails. */
public record RejectionLimit(BigDecimal amount, boolean percent) {
    public static final String DEFAULT = "1%";

    private static final Pattern SPELLING = Pattern.compile("[0-9]+|[0-9]*\\.?[0-9]+%");
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    public static RejectionLimit parse(String text) {
        if (!SPELLING.matcher(text).matches()) {
            throw new UsageException(OptionNameInMessage.MAX_REJECTED
                    + " takes a count or a percentage, such as 10 or 5%, not " + Strings.quote(text));
        }
        return new RejectionLimit(new BigDecimal(text.replace("%", "")), text.endsWith("%"));
    }

    /** A percentage above 0 always allows one bad record, so that a truncated last line never fails a small file. */
    boolean allows(long bad, long total) {
        if (!percent) {
            return BigDecimal.valueOf(bad).compareTo(amount) <= 0;
        }
        return (bad == 1 && amount.signum() > 0)
                || BigDecimal.valueOf(bad).multiply(HUNDRED).compareTo(amount.multiply(BigDecimal.valueOf(total))) <= 0;
    }

    @Override
    public String toString() {
        return amount.toPlainString() + (percent ? "%" : "");
    }
}
