## Text, names and numbers

cause-over-limit-characters = { $field } dài quá giới hạn { $most } ký tự
cause-holds-nul-character = { $field } chứa ký tự NUL
cause-empty = { $field } đang để trống
cause-holds-line-break-control = { $field } chứa dấu xuống dòng hoặc ký tự điều khiển
cause-not-capability = { $text } không phải là một quyền hạn
cause-not-id-use-1 = { $text } không phải là mã hợp lệ: hãy dùng từ 1 đến { $most } ký tự A-Z a-z 0-9 _ . : @ -
cause-not-time-from-1970 = { $text } không phải là thời điểm từ năm 1970 kèm múi giờ, chẳng hạn 2026-01-05T09:00:00Z
cause-past = { $field } đã ở trong quá khứ
cause-must-from-to = { $field } phải từ { $least } đến { $most }
cause-must-whole-number = phải là số nguyên
cause-must-whole-number-from = phải là số nguyên từ { $least } trở lên
cause-must-whole-number-from-to = phải là số nguyên từ { $least } đến { $most }
cause-must-smaller-whole-number = phải là số nguyên nhỏ hơn
cause-must-number = phải là một số
cause-must-text = phải là văn bản
cause-must-list = phải là một danh sách
cause-must-object = phải là một đối tượng
cause-must-true-false = phải là true hoặc false
cause-must-not = phải là { $wanted }, không phải { $given }
cause-row = dòng { $number }
cause-line = dòng { $number }
cause-page = trang { $number }
cause-more = và { $number } lỗi khác

## What needs a capability

cause-needs-capability = { $action } cần quyền { $capability }
cause-changing-someone-email = đổi email của một người
cause-taking-someone-out-deny = đưa một người ra khỏi { $noun } có trong quy tắc “Ẩn với”
cause-adding-address-again-outside = thêm lại địa chỉ này mà không thuộc { $name }, vốn có trong quy tắc “Ẩn với”,
cause-removing = gỡ { $name }
cause-suspending = tạm khóa { $name }
cause-reinstating = mở khóa { $name }
cause-editing-role = sửa vai trò này
cause-deleting-role = xóa vai trò này
cause-role = { $verb } vai trò { $role }
cause-giving = giao
cause-taking-away = thu hồi
cause-sharing-with-everyone = chia sẻ với mọi người
cause-dropping-deny-rule = gỡ một quy tắc “Ẩn với”
cause-creating = tạo mục này
cause-managing-models = quản lý mô hình
cause-reading-audit-trail = đọc nhật ký kiểm toán
cause-listing-service-keys = xem danh sách khóa dịch vụ
cause-making-service-key = tạo khóa dịch vụ
cause-revoking-service-key = thu hồi khóa dịch vụ
cause-inviting-someone = mời một người
cause-changing-directory = thay đổi danh bạ
cause-filtering-by-anything-but = lọc theo tiêu chí khác ngoài tên
cause-asking-who-signed = xem ai đã đăng nhập
cause-reading-roles = xem các vai trò
cause-exporting-people = xuất danh sách người
cause-importing-people = nhập danh sách người
cause-listing-user-types = xem các loại người dùng
cause-mapping-user-type = gán một loại người dùng
cause-mapping-type-to-group = gán một loại người dùng vào nhóm có vai trò này
cause-changing-owner = đổi chủ sở hữu
cause-without-audit-read-inventory = khi không có audit.read, việc xem danh mục
cause-reading-refused-sign-ins = xem các lần đăng nhập bị từ chối
cause-managing-sign = quản lý đăng nhập
cause-you-may-not-resource = bạn không được { $verb } tài nguyên này
cause-open = mở
cause-edit = sửa
cause-manage-sharing = quản lý chia sẻ của
cause-review-sharing = rà soát chia sẻ của
cause-your-roles-do-not = vai trò của bạn không cho phép mở phần này

## The directory

cause-person = người
cause-group = nhóm
cause-department = phòng ban
cause-not-email-address = { $email } không phải là địa chỉ email
cause-not-email-address-give = { $email } không phải là địa chỉ email: chỉ nhập một địa chỉ
cause-already-email = { $email } đã là email của { $name }
cause-locale-not-language-tag = { $locale } không phải là mã ngôn ngữ, chẳng hạn en hoặc vi-VN
cause-not-time-zone-such = { $zone } không phải là múi giờ, chẳng hạn Asia/Ho_Chi_Minh
cause-person-most-groups = một người chỉ thuộc được tối đa { $most } nhóm
cause-most-roles-given = chỉ giao được tối đa { $most } vai trò
cause-new-person-needs-name = người mới cần có tên
cause-new-person-needs-email = người mới cần có email
cause-new-role-needs-name = vai trò mới cần có tên
cause-new-group-department-needs = nhóm hoặc phòng ban mới cần có tên
cause-department-carries-no-roles = phòng ban không mang vai trò
cause-person-removed-made-anew = người { $id } bị gỡ rồi tạo lại trong cùng một lần
cause-role-deleted-made-anew = vai trò { $id } bị xóa rồi tạo lại trong cùng một lần
cause-only-deleted-group-department = chỉ nhóm hoặc phòng ban đã xóa mới có thành viên cũ
cause-built-role-cannot = không thể { $verb } vai trò có sẵn { $role }
cause-changed = thay đổi
cause-deleted = xóa
cause-was-deleted-its-id = { $noun } { $id } đã bị xóa, và mã đó không bao giờ được dùng lại
cause-group-comes-from-change = nhóm { $name } đến từ { $noun }; hãy thay đổi ở đó
cause-viewshed-own-directory = danh bạ của Viewshed
cause-sign-claims = thông tin khi đăng nhập
cause-group-kept-by-your = nhóm { $name } do nhà cung cấp danh tính của bạn quản lý
cause-most-user-types-mapped = chỉ gán được tối đa { $most } loại người dùng

## Spreadsheets

cause-workbook = bảng tính
cause-new-here-needs-name = { $email } là người mới nên cần có tên
cause-also-row-with-other = { $email } cũng có ở dòng { $number }, với giá trị khác
cause-would-leave-which-deny = { $email } sẽ rời { $units }, vốn có trong quy tắc “Ẩn với”, và khi đó có thể xem những gì đang bị ẩn; hãy sửa ô này, hoặc nhập với --lift-denies (lift_denies=true qua HTTP)
cause-file-makes-most-groups = một tệp chỉ tạo được tối đa { $most } nhóm và phòng ban
cause-file-holds-most-people = một tệp chỉ chứa được tối đa { $most } người
cause-by-line-import-changes = tính đến dòng này, lần nhập đã thay đổi nhiều hơn mức một yêu cầu cho phép; hãy chia nhỏ tệp, hoặc dùng lệnh `viewshed import`
cause-file-most-rows-empty = một tệp chỉ có tối đa { $most } dòng, kể cả dòng trống
cause-holds-formula-with-no = { $field } chứa công thức chưa có kết quả; hãy mở tệp bằng Excel rồi lưu lại
cause-holds-formula-error = { $field } chứa lỗi công thức { $cell }
cause-not-one-plain-email = { $cell } không phải là một địa chỉ email đơn
cause-guest-sign-name-give = { $cell } là tên đăng nhập của khách; hãy nhập địa chỉ email riêng của họ
cause-two-columns-mean-remove = có hai cột cùng là { $field }; hãy xóa hoặc đổi tên một cột, chẳng hạn { $heading }
cause-neither-text-nor-xlsx = đây không phải văn bản hay bảng tính .xlsx; hãy lưu thành .xlsx không có mật khẩu, hoặc CSV UTF-8
cause-not-xlsx-workbook-save = đây không phải bảng tính .xlsx; hãy lưu thành .xlsx hoặc CSV UTF-8
cause-over-mib-quotation-mark = lớn hơn { $most } MiB, hoặc có dấu ngoặc kép mở ở đây mà không đóng
cause-quotation-mark-opens-here = có dấu ngoặc kép mở ở đây mà không đóng
cause-more-cells-than-header = có nhiều ô hơn dòng tiêu đề; hãy đặt ô chứa { $separator } trong dấu ngoặc kép
cause-there-no-people-below = không có ai bên dưới dòng tiêu đề
cause-no-row-among-first = trong { $most } dòng đầu không có dòng tiêu đề nào có cột "email"; các cột là { $columns }
cause-over-cells = có hơn { $most } ô
cause-over-mib = lớn hơn { $most } MiB
cause-several-s-called-rename = có nhiều { $noun } cùng tên { $name }; hãy đổi tên để chỉ còn một
cause-no-name-leave-cell = { $name } không phải là tên; hãy để trống ô này
cause-separate-groups-with = hãy phân tách các nhóm trong { $name } bằng ; hoặc |
cause-nearly-spell-them-alike = { $name } gần giống { $near }; hãy viết giống nhau, hoặc tạo trước nếu đó là hai tên khác nhau
cause-sheets-both-list-people = cả hai trang tính { $first } và { $second } đều có danh sách người; hãy ẩn hoặc xóa một trang, rồi nhập riêng từng trang
cause-workbook-over = bảng tính có hơn { $most }
cause-workbook-over-mib-text = bảng tính có hơn { $most } MiB văn bản
cause-workbook-over-mib-unpacked = bảng tính lớn hơn { $most } MiB sau khi giải nén
cause-workbook-over-sheets = bảng tính có hơn { $most } trang tính
cause-workbook-over-parts-part = bảng tính có hơn { $most } phần, hoặc có phần mang tên quá dài
cause-workbook-over-merged-cells = bảng tính có hơn { $most } vùng ô gộp
cause-cell-workbook-over-mib = một ô của bảng tính lớn hơn { $most } MiB

## Resources and their files

cause-id-me-address-person = mã "me" là địa chỉ bộ nhớ riêng của mỗi người
cause-resource-type-which-cannot = tài nguyên { $id } thuộc loại { $type }, và không đổi loại được
cause-resource-have-allow-deny = một tài nguyên có tối đa { $allows } quy tắc “Được sử dụng” và { $denies } quy tắc “Ẩn với”; hãy dùng nhóm
cause-only-allow-rule-pushed = chỉ quy tắc “Được sử dụng” mới đặt lên kệ được
cause-ask-for-most-ids = chỉ hỏi được tối đa { $most } mã
cause-artifact-most-mib = tệp chỉ được lớn tối đa { $most } MiB
cause-prompt-have-most-arguments = một câu lệnh chỉ có tối đa { $most } chỗ trống
cause-zip-no-skill-md = tệp ZIP không có SKILL.md
cause-zip-holds-twice = tệp ZIP chứa { $path } hai lần
cause-skill-md-not-utf = SKILL.md không phải văn bản UTF-8; hãy lưu lại dưới dạng UTF-8
cause-not-part-skill-zip = { $path } không thuộc kỹ năng này; hãy nén thư mục của đúng một kỹ năng
cause-link-path-leaves-skill = { $path } là liên kết, hoặc là đường dẫn ra ngoài thư mục kỹ năng
cause-file-path = đường dẫn của một tệp
cause-skill-hold-files-mib = một kỹ năng chứa được tối đa { $files } tệp và { $most } MiB
cause-must-start-with-its = phải bắt đầu bằng name và description nằm giữa hai dòng ---
cause-front-matter-over-kib = phần mở đầu lớn hơn { $most } KiB
cause-needs-line-such-as = cần có một dòng như `description: Kỹ năng làm gì, và khi nào nên dùng`
cause-write-as-name-value = hãy viết dạng `tên: giá trị`, thụt lề bằng dấu cách, và đặt trong ngoặc kép giá trị nào chứa `: ` hoặc bắt đầu bằng ký hiệu
cause-given-twice-keep-one = { $key } xuất hiện hai lần; chỉ giữ một
cause-over-entries = { $noun } có hơn { $most } mục
cause-file-not = tệp này không phải là { $noun }
cause-needs-password-save-copy = { $noun } cần mật khẩu; hãy lưu một bản không có mật khẩu
cause-compressed-unusual-way-save = { $noun } được nén theo cách không thông dụng; hãy lưu thành một tệp duy nhất, dùng Deflate
cause-damaged-incomplete-save-download = { $noun } bị hỏng hoặc chưa đầy đủ; hãy lưu hoặc tải lại

## Knowledge

cause-file-name-no-extension = Tên tệp không có phần mở rộng.
cause-files-ending-not-read = Không đọc được tệp có đuôi .{ $extension }.
cause-file-not-text = Tệp không phải là văn bản.
cause-file-needs-password-to = Tệp cần mật khẩu để mở. Hãy lưu một bản không có mật khẩu.
cause-file-holds-no-text = Tệp không có văn bản. Nếu là bản quét, hãy nhận dạng chữ (OCR) trước.
cause-use-pdf-docx-pptx = { $cause } Hãy dùng PDF, tệp Office hoặc OpenDocument, thư điện tử, HTML, Markdown, CSV, JSON hoặc văn bản thuần.
cause-file-could-not-read = Tệp gặp vấn đề: { $cause }.
cause-file-over-limit-mib = Tệp vượt giới hạn { $most } MiB.
cause-more-than-passages-so = có hơn { $most } đoạn, hãy tách thành nhiều tệp
cause-reading-took-over-seconds = việc đọc mất hơn { $most } giây
cause-expands-to-over-mib = giải nén ra hơn { $most } MiB văn bản
cause-crashed-reader-needed-over = trình đọc bị lỗi, hoặc cần hơn { $most } GiB bộ nhớ
cause-damaged-detail = tệp bị hỏng ({ $cause })
cause-breaks-off = tệp bị cắt ngang
cause-part-breaks-off = một phần bị cắt ngang
cause-part-missing = thiếu { $part }
cause-sheet-missing = thiếu một trang tính
cause-some-text-missing = thiếu một phần văn bản
cause-formatting-missing = thiếu phần định dạng
cause-holds-no-document = không chứa tài liệu nào
cause-not-file-whatever-name = đây không phải tệp .{ $extension }, dù tên tệp ghi như vậy
cause-binary-workbooks-not-read = Không đọc được sổ làm việc nhị phân.
cause-unpacked-over-mib = sau khi giải nén, tệp vượt { $most } MiB hoặc có một phần vượt { $part } MiB
cause-nests-over-levels = nội dung lồng sâu hơn { $most } cấp
cause-table-more-than-columns = một bảng có hơn { $most } cột hoặc { $cells } ô
cause-quotation-mark-never-closed = dấu ngoặc kép ở dòng { $line } không được đóng
cause-damaged-or-not-image = tệp bị hỏng hoặc không phải là ảnh
cause-image-damaged-too-large = ảnh bị hỏng hoặc quá lớn để nhận dạng
cause-not-valid-json-document = tệp không phải JSON hợp lệ ({ $cause })
cause-no-mail-headers = tệp không có phần đầu thư
cause-text-sealed-signature = nội dung thư được niêm phong trong chữ ký
cause-damaged-or-not-outlook = tệp bị hỏng hoặc không phải là thư Outlook
cause-page-over-characters = một trang có hơn { $most } ký tự
cause-damaged-no-page-opens = tệp bị hỏng và không mở được trang nào
cause-encrypted-way-not-read = tệp được mã hóa theo cách không đọc được
cause-damaged-or-not-pdf = tệp bị hỏng hoặc không phải là PDF
cause-damaged-breaks-off = tệp bị hỏng và bị cắt ngang
cause-dynamic-xfa-form = đây là biểu mẫu XFA động, hãy in ra PDF trước
cause-page-unpacks-over-mib = một trang giải nén ra hơn { $most } MiB
cause-synced-delete-sharepoint-remove = tài liệu này được đồng bộ: hãy xóa trong SharePoint, hoặc gỡ nguồn của nó
cause-knowledge-bases-names-over = đã chọn hơn { $most } kho tri thức
cause-base-have-most-sources = một kho tri thức chỉ có tối đa { $most } nguồn
cause-url-must-https-address = địa chỉ phải là địa chỉ https của một site, thư viện hoặc thư mục
cause-microsoft-refused-tenant-client = Microsoft từ chối tenant, client ID hoặc khóa bí mật ({ $code }).
cause-app-registration-may-not = Ứng dụng đã đăng ký không được đọc site này. Hãy kiểm tra sự đồng ý và quyền trên site của nó.
cause-sharepoint-nothing-address = SharePoint không có gì ở địa chỉ này.
cause-app-registration-may-not-see = Ứng dụng đã đăng ký không xem được ai có quyền đọc thư mục này nên các tệp trong đó bị bỏ qua. Hãy cấp cho nó Sites.FullControl.All.
cause-sharepoint-keeps-asking-for = SharePoint liên tục yêu cầu liệt kê lại từ đầu.
cause-sharepoint-limiting-requests = SharePoint đang giới hạn số yêu cầu.
cause-microsoft-answered-with-status = Microsoft trả lời với mã trạng thái { $status }.
cause-microsoft-answer-was-not = Không hiểu được câu trả lời của Microsoft: { $cause }.
cause-microsoft-could-not-reached = Không kết nối được với Microsoft: { $cause }.

## Agents and conversations

cause-agent-does-not-request = trợ lý này không yêu cầu quyền { $scope }
cause-only-whoever-started-conversation = chỉ người bắt đầu cuộc trò chuyện mới có thể { $action }
cause-rename = đổi tên nó
cause-delete = xóa nó
cause-add-people-to = thêm người vào
cause-remove-others-from = gỡ người khác ra
cause-base-have-most-outlets = một kho chỉ chọn được tối đa { $most } nơi nhận
cause-outlet-is-model-app-agent = nơi nhận phải là mô hình, ứng dụng kết nối hoặc trợ lý có máy chủ riêng
cause-conversation-have-most-people = một cuộc trò chuyện chỉ có tối đa { $most } người
cause-grace-seconds-most = thời gian chuyển tiếp tối đa là { $most } giây
cause-agent-runs-on-model = trợ lý chạy trên mô hình không có thông tin xác thực
cause-only-sender-can-stop = chỉ người gửi tin nhắn mới dừng được câu trả lời của nó
cause-unasked-goes-with-approval = chỉ chọn được “không hỏi lại” khi phê duyệt
cause-unasked-apps-names-over = chỉ chọn được tối đa { $most } ứng dụng không cần hỏi
cause-max-steps-from-to = số bước tối đa phải từ 1 đến { $most }
cause-agent-have-most-bindings = một trợ lý chỉ gắn được tối đa { $most } tài nguyên
cause-idempotency-key-was-used = Idempotency-Key này đã được dùng cho nội dung khác
cause-messages-here-still-waiting = ở đây vẫn còn { $most } tin nhắn đang chờ trợ lý
cause-model-needs-name-url = mô hình cần có tên, địa chỉ và mã mô hình

## Credentials and sign-in

cause-only-viewshed-key-create = chỉ lệnh `viewshed key create` mới tạo được khóa act_as và import
cause-key-needs-least-one = khóa cần có ít nhất một phạm vi
cause-service-key-cannot-make = khóa dịch vụ không tạo được liên kết đăng nhập
cause-only-person-make-their = chỉ chính người dùng mới tạo được mã truy cập của mình; khóa dịch vụ thì không
cause-mcp-audience-must-not = đối tượng MCP không được trùng client ID, nếu không ID token sẽ mở được MCP
cause-to-match-on-email = để khớp theo claim email, hãy chọn khớp theo email
cause-client-id-must-not = client ID không được là địa chỉ của điểm cuối MCP
cause-provider-metadata-keys-cannot = Không đọc được siêu dữ liệu và khóa của nhà cung cấp từ { $address }: { $cause }.
cause-give-issuer-exactly-as = Hãy nhập bên phát hành đúng như nhà cung cấp viết: { $cause }.

## Connected apps

cause-app-header = header đó không thể mang khóa bí mật
cause-app-word = hãy nhập một từ gồm tối đa { $most } chữ cái, chữ số hoặc dấu gạch ngang
cause-app-secret-not-shared = chỉ kiểu một tài khoản cho mọi người mới có khóa bí mật
cause-app-client-not-oauth = chỉ kiểu đăng nhập bằng OAuth mới có client
cause-app-client-without-id = hãy nhập cả client ID
cause-app-wrong-auth = ứng dụng này dùng kiểu tài khoản khác
cause-app-changed = ứng dụng vừa được thay đổi; hãy tải lại trang
cause-app-wrong-state = bạn không bắt đầu lần đăng nhập này, hoặc nó đã hết hạn; hãy kết nối lại
cause-app-wrong-issuer = câu trả lời không đến từ dịch vụ đăng nhập của ứng dụng
cause-app-declined = quyền truy cập đã bị từ chối ở ứng dụng
cause-app-no-sign-in = ứng dụng không có chức năng đăng nhập; người chỉnh sửa phải chọn kiểu tài khoản khác
cause-app-sign-in-unusable = không dùng được dịch vụ đăng nhập của ứng dụng: { $cause }
cause-app-other-resource = cấu hình đăng nhập của ứng dụng dành cho một địa chỉ khác với địa chỉ của ứng dụng
cause-app-other-issuer = ứng dụng nay nêu một dịch vụ đăng nhập khác; người chỉnh sửa phải bắt đầu lại ứng dụng
cause-app-needs-client = dịch vụ đăng nhập của ứng dụng chỉ nhận client được đăng ký thủ công
cause-app-not-registered = dịch vụ đăng nhập của ứng dụng không đăng ký Viewshed; người chỉnh sửa có thể nhập client ID
cause-app-no-pkce = dịch vụ đăng nhập của ứng dụng thiếu PKCE với S256
cause-app-undescribed = dịch vụ đăng nhập của ứng dụng không tự mô tả theo yêu cầu của MCP
cause-app-sign-in-answered = dịch vụ đăng nhập của ứng dụng trả lời { $code }
cause-app-no-token = dịch vụ đăng nhập của ứng dụng không cấp token
cause-app-not-renewed = không kịp gia hạn phiên đăng nhập vào ứng dụng
cause-app-no-editor = một người chỉnh sửa ứng dụng phải kết nối tài khoản của mình trước
cause-app-wants-secret = ứng dụng cần khóa bí mật và không có chức năng đăng nhập
cause-app-secret-refused = ứng dụng không chấp nhận khóa bí mật
cause-app-forbids = ứng dụng không cho phép tài khoản làm việc này
cause-app-unreachable = không kết nối được tới ứng dụng, hoặc nó không dùng MCP qua HTTP
cause-app-late = ứng dụng không trả lời kịp
cause-app-answer-large = câu trả lời của ứng dụng vượt quá { $most } MiB hoặc { $values } giá trị JSON
cause-app-not-listed = ứng dụng không liệt kê công cụ
cause-app-list-endless = danh sách công cụ của ứng dụng không kết thúc
cause-app-tools-large = các công cụ của ứng dụng vượt quá { $most } MiB hoặc { $values } giá trị JSON
cause-app-first-tools = chỉ giữ { $most } công cụ đầu tiên của ứng dụng
cause-app-faulty-tools = các công cụ sau bị bỏ qua vì x-mcp-header không hợp lệ: { $names }
cause-app-namesakes = với mỗi tên sau, chỉ giữ công cụ đầu tiên: { $names }

## The audit trail

cause-since-later-than-until = ngày bắt đầu muộn hơn ngày kết thúc
cause-action-takes-up-to = action nhận tối đa { $most } tên dạng sharing.changed
cause-position-from-0 = { $field } là một vị trí, tính từ 0
cause-over-names-match-give = có hơn { $most } tên khớp; hãy nhập tên đầy đủ hơn
cause-export-whole-leave-out = bản xuất luôn đầy đủ: hãy bỏ limit, cursor và page

## Other servers

cause-address-not-valid-http = địa chỉ không phải là URL http hoặc https hợp lệ
cause-address-holds-user-name = địa chỉ chứa tên người dùng hoặc mật khẩu
cause-address-not-public-https = địa chỉ không phải là HTTPS công khai, và không có --allow-egress nào cho phép nó
cause-header-secret-holds-characters = một header hoặc khóa bí mật chứa ký tự mà HTTP không truyền được
cause-host-name-could-not = không phân giải được tên máy chủ
cause-connection-failed = kết nối thất bại
cause-proxy-refused = không kết nối được tới proxy, hoặc proxy đã từ chối kết nối
cause-proxy-name-unresolved = máy chủ này không phân giải được tên miền, và không có --proxy-resolves nào bao gồm nó
cause-proxy-plain-http = HTTP không mã hóa chỉ đi qua proxy tới HOST:PORT được nêu trong --allow-egress
cause-tls-handshake-failed-private = bắt tay TLS thất bại; tổ chức chứng thực riêng cần --ca-file
cause-server-did-not-answer = máy chủ không trả lời kịp
cause-connection-broke-before-answer = kết nối bị ngắt trước khi nhận đủ câu trả lời
cause-answer-larger-than-bytes = câu trả lời lớn hơn { $most } byte
cause-expected-proxy = cần http://HOST:PORT hoặc https://HOST:PORT, với USER:PASSWORD@ (nếu có) được mã hóa phần trăm
cause-expected-hosts = cần một tên miền, một địa chỉ hoặc một CIDR, không kèm cổng, hoặc *
cause-expected-host-port-such = cần dạng HOST:PORT, như models.internal:8000, hoặc CIDR, như 10.0.0.0/8
cause-certificate-authority-file-holds = tệp của tổ chức chứng thực không có chứng chỉ PEM nào dùng được
cause-no-trusted-certificates-were = không tìm thấy chứng chỉ tin cậy nào; hãy cài ca-certificates hoặc dùng --ca-file

## Requests

cause-credential-not-valid-here = thông tin xác thực không hợp lệ ở đây
cause-not-found = không tìm thấy
cause-disk-full-so-nothing = ổ đĩa đã đầy nên chưa lưu được gì
cause-too-many-requests-slow = quá nhiều yêu cầu; hãy chậm lại
cause-too-many-large-uploads = đang có quá nhiều tệp lớn được tải lên; hãy thử lại sau ít phút
cause-body-over-limit = nội dung gửi lên vượt giới hạn { $most }
cause-body-was-cut-off = nội dung gửi lên bị đứt, hoặc đến quá chậm
cause-expected-json-object = cần một đối tượng JSON
cause-malformed-json-column = JSON sai cú pháp ở cột { $column }: { $cause }
cause-json-over-limit-values = JSON vượt giới hạn { $most } giá trị; hãy gửi thành nhiều phần
cause-page-counts-from-1 = số trang tính từ 1
cause-limit-must-from-1 = limit phải từ 1 đến { $most }
cause-give-either-cursor-page = chỉ dùng cursor hoặc page, không dùng cả hai
cause-cursor-not-from-list = cursor không thuộc danh sách này
cause-query-holds-nul-character = truy vấn chứa ký tự NUL
cause-query = trong truy vấn, { $cause }
cause-query-no-number = trong truy vấn, { $name } không có giá trị số
cause-request-with-viewshed-once = một yêu cầu với khóa Viewshed-Once này đã được thực hiện trước đó
cause-server-cannot-confirm-current = máy chủ chưa xác nhận được dữ liệu là mới nhất; hãy thử lại sau ít phút
cause-something-went-wrong-server = đã có lỗi; nguyên nhân nằm trong nhật ký của máy chủ, theo X-Request-Id này
cause-request-did-not-come = yêu cầu không đến từ trang này; hãy tải lại trang

## The API's fields, as people know them

api-field-name = tên
api-field-description = mô tả
api-field-email = email
api-field-title = tiêu đề
api-field-text = nội dung
api-field-content-text = nội dung
api-field-q = nội dung tìm kiếm
api-field-query = nội dung tìm kiếm
api-field-url = địa chỉ
api-field-content-url = địa chỉ
api-field-secret = khóa
api-field-content-header = header
api-field-content-scheme = từ đứng trước khóa
api-field-content-client_id = client ID
api-field-content-client_secret = client secret
api-field-content-secret = khóa bí mật
api-field-relay-url = địa chỉ
api-field-relay-instructions = phần hướng dẫn
api-field-expires_at = thời hạn
api-field-interval_minutes = chu kỳ tính bằng phút
api-field-daily_messages = giới hạn mỗi ngày
api-field-api_key = khóa API
api-field-client_id = client ID
api-field-client_secret = khóa bí mật của client
api-field-tenant = tenant
api-field-issuer = bên phát hành
api-field-scopes = danh sách phạm vi
api-field-user_type = loại người dùng
api-field-locale = ngôn ngữ
api-field-timezone = múi giờ
api-field-groups = danh sách nhóm
cause-no-vision = trợ lý này không xem được ảnh; hãy đính kèm tài liệu hoặc gõ lại nội dung trong ảnh
cause-attachment-too-long = tệp này có quá nhiều chữ để đính kèm; hãy đưa nó vào một kho tri thức
cause-attachments-no-room = cuộc trò chuyện này không còn chỗ cho tệp đính kèm; hãy bắt đầu cuộc trò chuyện mới
cause-attachments-in-message = một tin nhắn có tối đa { $most } tệp đính kèm
cause-attachment-unknown = có tệp đính kèm không thuộc cuộc trò chuyện này; hãy đính kèm lại
cause-attachment-sent = tệp đính kèm này đã được gửi và chỉ mất đi cùng cuộc trò chuyện
cause-retry-not-last = chỉ hỏi lại được câu hỏi cuối cùng của cuộc trò chuyện
cause-retry-not-sender = chỉ người gửi tin nhắn mới hỏi lại được
cause-retry-done = câu hỏi này đã được hỏi lại rồi
cause-search-words = một lần tìm kiếm có tối đa { $most } từ
cause-all-bases-played = chỉ trợ lý chạy trên mô hình mới tìm được trong mọi kho tri thức
