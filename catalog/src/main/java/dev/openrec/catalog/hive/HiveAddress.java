package dev.openrec.catalog.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.UsageException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A HiveServer2. Only {@link #forDriver} has what follows the servers in its URL, since secrets may be there. */
public final class HiveAddress implements Serializable {
    private static final String SCHEME = "jdbc:hive2://";
    private static final String SERVER = "(?:[\\w.-]+|\\[[0-9a-fA-F:.]+])(?::[0-9]{1,5})?";
    private static final Pattern URL = Pattern.compile(
            SCHEME + "(?<servers>" + SERVER + "(?:," + SERVER + ")*)(?:/\\w*)?(?<session>;[^?#]*)?(?<rest>[?#].*)?");
    private static final Pattern PASSWORD = Pattern.compile(";password=([^;]*)");
    private static final Pattern SECRET =
            Pattern.compile("(?i)((?:password|secret|jwt|token|http\\.header)[\\w.-]*=)[^;]+");

    /** The driver may have put other servers in. A URL that the constructor lets through has no white space. */
    private static final Pattern OPTIONS = Pattern.compile("(hive2://[^/;?#\\s]*)\\S*");

    private final String servers;
    private final String url;
    private final Properties login = new Properties();

    private final Duration timeout;

    /** {@code timeout} bounds each statement, and each wait for the server. */
    public HiveAddress(String given, @Nullable String user, @Nullable String password, Duration timeout) {
        Matcher parts = URL.matcher(given);
        if (!parts.matches()) {
            throw new UsageException("Hive's address must look like jdbc:hive2://HOST:10000.");
        }
        String session = requireNonNullElse(parts.group("session"), "").replaceFirst(";+$", "");
        checkSpelling(given.substring(parts.end("servers")));
        this.servers = parts.group("servers");
        this.timeout = timeout;
        if (user != null) {
            login.setProperty("user", user);
        }
        if (password != null) {
            login.setProperty("password", password);
        }
        Matcher inUrl = PASSWORD.matcher(session);
        if (inUrl.find()) {
            // The password moves out of the URL, which the driver repeats. As there, a whole login in the URL wins.
            boolean wholeLogin = session.contains(";user=");
            if (wholeLogin) {
                login.remove("user");
            }
            if (wholeLogin || password == null) {
                login.setProperty("password", URLDecoder.decode(inUrl.group(1).replace("+", "%2B"), UTF_8));
            }
            session = inUrl.replaceFirst("");
        }
        // Statements name their database, so the session needs none. The driver's own default is to wait for ever.
        this.url = SCHEME + servers + "/" + session
                + (session.contains(";socketTimeout=") ? "" : ";socketTimeout=" + timeout.toMillis())
                + requireNonNullElse(parts.group("rest"), "");
    }

    boolean isOnThisMachine() {
        return servers.matches("(localhost|127[0-9.]+|\\[::1])(:[0-9]+)?");
    }

    Duration timeout() {
        return timeout;
    }

    /** Whether the URL that the driver gets has a secret. The login password is never in it. */
    boolean leavesSecretInUrl() {
        return SECRET.matcher(url).find();
    }

    String forDriver() {
        return url;
    }

    Properties login() {
        return login;
    }

    /** The driver's messages repeat the URL, whole or in part. */
    String masked(String message) {
        return SECRET.matcher(OPTIONS.matcher(message).replaceAll("$1")).replaceAll("$1***");
    }

    @Override
    public String toString() {
        return SCHEME + servers;
    }

    /** The driver reads them as part of a URI, and quotes them all when it cannot. */
    private static void checkSpelling(String options) {
        try {
            new URI("hive2://host/" + options);
        } catch (URISyntaxException e) {
            throw new UsageException(
                    "An option in Hive's URL has a character that a URL cannot hold. Write it as in %20"
                            + " for a space, or give a password in hive.password-file.");
        }
    }
}
