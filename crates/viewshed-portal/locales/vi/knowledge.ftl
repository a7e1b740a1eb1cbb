## Bases and search

knowledge-lead = Tìm trong mọi tài liệu đã được chia sẻ với bạn, và chỉ những tài liệu đó.
knowledge-search-all = Tìm trong mọi kho tri thức
knowledge-search-base = Tìm trong kho tri thức này
knowledge-empty = Chưa có kho tri thức nào
knowledge-empty-hint = Các kho do bạn tạo hoặc được chia sẻ với bạn sẽ hiện ở đây.
knowledge-hits = Kết quả tìm kiếm
knowledge-no-hits = Hãy thử từ khác, có dấu hoặc không dấu.
knowledge-contents = Nội dung
contents-documents = Tài liệu
contents-statements = Ghi nhớ
contents-sources = Nguồn
place-page = Trang { $name }
place-slide = Trang chiếu { $name }
place-sheet = Trang tính { $name }
place-section = § { $name }
reader-earlier = Đọc phần trước
reader-later = Đọc tiếp

## Documents

documents-count = { $count } tài liệu
passages-count = { $count } đoạn
documents-drop = Thả tệp vào đây, hoặc chọn tệp
documents-drop-hint = PDF, Office, OpenDocument, trang web, thư, văn bản hoặc bản quét, tối đa 50 MiB mỗi tệp
documents-limit = Mỗi tệp tối đa 50 MiB.
documents-empty = Chưa có tài liệu nào
documents-empty-hint = Những người có quyền sửa kho tri thức này có thể thêm tài liệu.
documents-replace = Thay thế
documents-replace-title = Thay thế { $count } tài liệu?
documents-replace-detail = Đã có: { $names }. Nội dung cũ sẽ mất, và liên kết đến các đoạn cũ không còn dùng được.
uploads = Tệp tải lên
document-added = Đã thêm, gồm { $count } đoạn
document-unread = Chưa đọc được { $count } trang là bản quét hoặc hình ảnh: trang { $pages }.
document-has-scans = { $count } trang quét chưa được đọc
knowledge-pending = { $count } tài liệu đang được đọc ở chế độ nền. Trong lúc đó, tìm kiếm có thể bỏ sót một phần nội dung.
document-original = Tải bản gốc
document-delete = Xoá { $name }
document-delete-detail = Tệp và các đoạn của tệp sẽ mất vĩnh viễn, và liên kết đến chúng không còn dùng được.
error-password_protected = Tệp cần mật khẩu để mở. Hãy lưu một bản không có mật khẩu.
error-no_text = Tệp không có văn bản. Nếu là bản quét, hãy nhận dạng chữ (OCR) trước.
error-unsupported_format = Không đọc được định dạng này. Hãy dùng PDF, tệp Office hoặc OpenDocument, thư điện tử, HTML, Markdown, CSV, JSON hoặc văn bản thuần.
error-unreadable = Không đọc được tệp. { $detail }

## Statements and memory

memory-title = Bộ nhớ của bạn
memory-lead = Bộ nhớ không thể chia sẻ, và không vai trò nào mở được. Trợ lý chỉ đọc hoặc ghi thêm khi bạn cho phép.
memory-search = Tìm trong bộ nhớ của bạn
statement = Ghi nhớ
statement-new = Thêm ghi nhớ
statement-hint = Một thông tin hoặc sở thích, theo lời của bạn.
statement-expiry = Quên vào lúc (không bắt buộc)
statement-by = Do { $name } ghi
statement-by-agent = Do một trợ lý ghi
statement-one-conversation = Chỉ cho một cuộc trò chuyện
statement-until = Đến { $date }
statement-forget = Quên
statement-forget-title = Quên ghi nhớ này?
statement-forget-detail = Tìm kiếm và trợ lý sẽ không thấy nó nữa. Không thể hoàn tác.
statement-forgotten = Đã quên
statements-empty = Chưa có ghi nhớ nào
statements-empty-hint = Ghi nhớ là một thông tin ngắn, được tìm thấy cùng với các tài liệu.

## SharePoint

sources-empty = Chưa có nguồn nào
sources-empty-hint = Kết nối một thư viện hoặc thư mục SharePoint để các tệp luôn được đồng bộ về đây.
source-new = Kết nối SharePoint
source-attach = Kết nối
source-attached = Đã kết nối. Lần đồng bộ đầu tiên đã bắt đầu.
source-sharing = Ai xem được kho tri thức này đều đọc được mọi tệp đã đồng bộ. Tệp mà SharePoint không cho một số người đọc thư mục xem sẽ bị bỏ qua.
source-url = Thư viện hoặc thư mục
source-url-hint = Mở trong SharePoint, rồi sao chép địa chỉ trên trình duyệt hoặc liên kết đến thư mục.
source-tenant = ID thư mục (tenant)
source-client = ID ứng dụng (client)
source-secret = Khoá bí mật của ứng dụng
source-secret-hint = Giá trị khoá của một ứng dụng đã đăng ký có toàn quyền trên trang, để đọc được quyền của từng tệp. Khoá sẽ không được hiển thị lại.
source-secret-keep = Để trống nếu muốn giữ khoá hiện tại.
source-interval = Số phút giữa các lần đồng bộ
source-edit = Sửa nguồn
source-sync = Đồng bộ ngay
source-files = Tìm được { $indexed } trên { $count } tệp
source-synced-at = Đồng bộ lần cuối { $date }
source-failed = Lần đồng bộ gần nhất chưa hoàn tất. { $detail }
source-stale = Đã bảy ngày không có lần đồng bộ nào thành công, nên các tệp này không xuất hiện trong tìm kiếm cho tới khi đồng bộ lại được.
knowledge-stale = Một số tệp ở đây đến từ SharePoint và đã bảy ngày chưa được đồng bộ. Tìm kiếm sẽ bỏ qua chúng cho tới lần đồng bộ thành công tiếp theo.
source-show-files = Hiện các tệp
source-hide-files = Ẩn các tệp
source-remove-title = Gỡ nguồn này?
source-remove-detail = Các tài liệu của nguồn sẽ bị xoá tại đây. SharePoint không thay đổi.
source-removed = Đã gỡ nguồn
sync-queued = Đang chờ
sync-syncing = Đang đồng bộ
sync-synced = Đã đồng bộ
sync-failed = Thất bại
file-outcome-indexed = Tìm được
file-outcome-pending = Đang chờ
file-outcome-restricted = Bị hạn chế
file-outcome-download_failed = Sẽ thử lại
file-outcome-password_protected = Cần mật khẩu
file-outcome-no_text = Không có văn bản
file-outcome-unsupported_format = Định dạng khác
file-outcome-unreadable = Không đọc được
file-outcome-too_large = Quá lớn
file-outcome-invalid_request = Tên quá dài
error-source_unreachable = Không kết nối được nguồn. { $detail }
error-source_exists = Thư mục này đã được kết nối.
