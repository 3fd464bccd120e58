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

/**
 * The address and login of a HiveServer2. The URL's options may hold secrets, so only {@link #forDriver} includes them.
 */
public final class HiveAddress implements Serializable {
    private static final String SCHEME = "jdbc:hive2://";
    private static final String SERVER = "(?:[\\w.-]+|\\[[0-9a-fA-F:.]+])(?::[0-9]{1,5})?";
    private static final Pattern URL = Pattern.compile(
            SCHEME + "(?<servers>" + SERVER + "(?:," + SERVER + ")*)(?:/\\w*)?(?<session>;[^?#]*)?(?<rest>[?#].*)?");
    private static final Pattern PASSWORD = Pattern.compile(";password=([^;]*)");
    private static final Pattern SECRET =
            Pattern.compile("(?i)((?:password|secret|jwt|token|http\\.header)[\\w.-]*=)[^;]+");

    /** Matches a URL's options in a driver's message, whichever server it names. A valid URL has no white space. */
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
        requireValidInUri(given.substring(parts.end("servers")));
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
            // Move the password out of the URL, because the driver repeats the URL in its messages. As in the driver, a
            // user and password in the URL take precedence over those given separately.
            boolean wholeLogin = session.contains(";user=");
            if (wholeLogin) {
                login.remove("user");
            }
            if (wholeLogin || password == null) {
                login.setProperty("password", URLDecoder.decode(inUrl.group(1).replace("+", "%2B"), UTF_8));
            }
            session = inUrl.replaceFirst("");
        }
        // Every statement names its database, so the URL needs none. Without a timeout, the driver waits for ever.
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

    /** Whether the URL given to the driver still contains a secret. It never contains the login password. */
    boolean leavesSecretInUrl() {
        return SECRET.matcher(url).find();
    }

    String forDriver() {
        return url;
    }

    Properties login() {
        return login;
    }

    /** Removes secrets from a driver's message, which may repeat all or part of the URL. */
    String masked(String message) {
        return SECRET.matcher(OPTIONS.matcher(message).replaceAll("$1")).replaceAll("$1***");
    }

    @Override
    public String toString() {
        return SCHEME + servers;
    }

    /** The driver parses the options as part of a URI, and its error would quote them all, secrets included. */
    private static void requireValidInUri(String options) {
        try {
            new URI("hive2://host/" + options);
        } catch (URISyntaxException e) {
            throw new UsageException(
                    "An option in Hive's URL has a character that a URL cannot hold. Write it as in %20"
                            + " for a space, or give a password in hive.password-file.");
        }
    }
}
