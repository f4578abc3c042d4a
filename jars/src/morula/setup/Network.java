package morula.setup;

import ij.IJ;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** This class opens addresses as an institute's network wants it: through its proxy, and trusting its certificates. */
final class Network {
    private static final int TIMEOUT_MS = 60_000;
    private static final String DEBIAN_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt";

    /** Each password that came in an address is given only to that address's host. */
    private final Map<String, String[]> passwords = new ConcurrentHashMap<>();
    private final SSLSocketFactory sockets;

    Network() throws IOException {
        System.getProperties().putIfAbsent("java.net.useSystemProxies", "true"); // Fiji's updater does the same.
        try {
            sockets = trusting(certificates());
        } catch (GeneralSecurityException error) {
            throw new IOException("this computer's certificates cannot be read (" + error.getMessage() + ")", error);
        }
    }

    /** Takes the name and the password out of an address, so that no message shows them. */
    URI parse(String address) throws IOException {
        try {
            URI whole = new URI(address.contains("://") ? address : "https://" + address);
            if (whole.getHost() == null || !whole.getScheme().matches("https?")) {
                throw new URISyntaxException("", "");
            }
            if (whole.getUserInfo() != null) {
                keepPassword(whole.getHost(), whole.getUserInfo());
            }
            return new URI(whole.toString().replace(whole.getRawUserInfo() + "@", ""));
        } catch (URISyntaxException error) {
            throw new IOException("\"" + address.replaceAll("[^/]*@", "") + "\" is not a web address", error);
        }
    }

    /** Returns what is at an address. A page, unlike a file, may travel compressed. */
    InputStream open(URI address, boolean page) throws IOException {
        URL url = address.toURL();
        Proxy proxy = proxy(url);
        HttpURLConnection connection =
                (HttpURLConnection) (proxy == null ? url.openConnection() : url.openConnection(proxy));
        if (connection instanceof HttpsURLConnection) {
            ((HttpsURLConnection) connection).setSSLSocketFactory(sockets);
        }
        connection.setConnectTimeout(TIMEOUT_MS);
        connection.setReadTimeout(TIMEOUT_MS);
        connection.setRequestProperty("Accept", page ? "text/html" : "*/*");
        connection.setRequestProperty("Accept-Encoding", page ? "gzip" : "identity");
        if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException("the answer was " + connection.getHeaderField(0));
        }
        InputStream stream = connection.getInputStream();
        return page && "gzip".equals(connection.getContentEncoding()) ? new GZIPInputStream(stream) : stream;
    }

    /** Returns the proxy of the usual variables. Null leaves it to Java, which follows Fiji's or the system's. */
    private Proxy proxy(URL url) throws IOException {
        String given = variable(url.getProtocol() + "_proxy");
        if (given.isEmpty() || !System.getProperty(url.getProtocol() + ".proxyHost", "").isEmpty()) {
            return null;
        }
        for (String spared : variable("no_proxy").split("\\s*,\\s*")) {
            if (spared.equals("*") || ("." + url.getHost()).endsWith("." + spared.replaceAll("^\\*?\\.", ""))) {
                return Proxy.NO_PROXY;
            }
        }
        URL proxy = parse(given.contains("://") ? given : "http://" + given).toURL();
        int port = proxy.getPort() < 0 ? proxy.getDefaultPort() : proxy.getPort();
        return new Proxy(Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), port));
    }

    private static String variable(String name) {
        return System.getenv().getOrDefault(name, System.getenv().getOrDefault(name.toUpperCase(Locale.ROOT), ""));
    }

    private void keepPassword(String host, String user) {
        passwords.put(host, user.contains(":") ? user.split(":", 2) : new String[] {user, ""});
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", ""); // Else no proxy gets it.
        Authenticator.setDefault(new Authenticator() {
            @Override
            protected PasswordAuthentication getPasswordAuthentication() {
                String[] known = passwords.get(getRequestingHost());
                return known == null ? null : new PasswordAuthentication(known[0], known[1].toCharArray());
            }
        });
    }

    /** Java's own list is as old as Fiji's Java, and lacks what an institute has added to its computers. */
    private static List<Certificate> certificates() throws GeneralSecurityException, IOException {
        TrustManagerFactory java = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        java.init((KeyStore) null);
        List<Certificate> all =
                new ArrayList<>(Arrays.asList(((X509TrustManager) java.getTrustManagers()[0]).getAcceptedIssuers()));
        if (IJ.isWindows() || IJ.isMacOSX()) {
            KeyStore system = KeyStore.getInstance(IJ.isWindows() ? "Windows-ROOT" : "KeychainStore");
            system.load(null, null);
            for (String name : Collections.list(system.aliases())) {
                if (system.isCertificateEntry(name)) {
                    all.add(system.getCertificate(name));
                }
            }
        }
        File file = new File(System.getenv().getOrDefault("SSL_CERT_FILE", DEBIAN_CERTIFICATES));
        if (file.isFile()) {
            try (InputStream stream = new FileInputStream(file)) {
                all.addAll(CertificateFactory.getInstance("X.509").generateCertificates(stream));
            }
        }
        return all;
    }

    private static SSLSocketFactory trusting(List<Certificate> all) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : all) {
            store.setCertificateEntry(String.valueOf(store.size()), certificate);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context.getSocketFactory();
    }
}
