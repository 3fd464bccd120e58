package dev.openrec.ingest.importing;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** How many bad records an import may set aside, before it takes the files for wrong as a whole. */
public record RejectionLimit(BigDecimal amount, boolean percent) {
    public static final String DEFAULT = "1%";

    private static final Pattern SPELLING = Pattern.compile("[0-9]+|[0-9]*\\.?[0-9]+%");
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    public static RejectionLimit parse(String text) {
        if (!SPELLING.matcher(text).matches()) {
            throw new UsageException(
                    "--max-rejected takes a count or a share, such as 10 or 5%, not " + Strings.quote(text));
        }
        return new RejectionLimit(new BigDecimal(text.replace("%", "")), text.endsWith("%"));
    }

    /** Any share but 0% lets one record go, so that a cut last line never stops a small file. */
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
