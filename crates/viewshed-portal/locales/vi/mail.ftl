## The mail

mail-link-subject = Liên kết đăng nhập Viewshed của bạn ({ $org })
mail-link-body =
    Chào { $name },

    Hãy mở liên kết này để đăng nhập Viewshed ({ $org }). Liên kết dùng được một lần, trong vòng một giờ:

    { $link }

    Nếu bạn không yêu cầu, hãy bỏ qua thư này. Đừng chuyển tiếp thư: ai có liên kết đều đăng nhập được dưới tên bạn.
mail-invitation-subject = Bạn được mời vào Viewshed ({ $org })
mail-invitation-body =
    Chào { $name },

    Bạn được mời vào Viewshed ({ $org }), nơi tổ chức của bạn chia sẻ trợ lý AI, câu lệnh và tri thức. Hãy mở liên kết này để đăng nhập. Liên kết dùng được một lần, trong vòng bảy ngày:

    { $link }

    Đừng chuyển tiếp thư này: ai có liên kết đều đăng nhập được dưới tên bạn. Viewshed không dùng mật khẩu. Khi cần liên kết mới, hãy yêu cầu tại { $page }

## Asking for a link

ask-email = Email công việc của bạn
ask-link = Gửi liên kết đăng nhập cho tôi
ask-hint = Ở đây không dùng mật khẩu. Nếu bạn chưa từng được mời, hãy hỏi quản trị viên trước.
asked-title-sent = Hãy kiểm tra email
asked-sent = Nếu địa chỉ đó thuộc về người đã được mời hoặc đã từng đăng nhập, liên kết đang được gửi đi. Liên kết dùng được một lần, trong vòng một giờ. Nếu không thấy thư, hãy xem mục thư rác hoặc hỏi quản trị viên.
asked-title-limited = Quá nhiều yêu cầu
asked-limited = Không có liên kết mới nào được gửi. Hãy dùng liên kết bạn nhận được trong một giờ qua, hoặc thử lại sau mười lăm phút.
asked-title-invalid = Đó không phải là địa chỉ email
asked-invalid = Hãy nhập một địa chỉ, ví dụ ten@example.com.
asked-title-off = Ở đây không gửi liên kết qua email
asked-off = Hãy đăng nhập bằng cách khác hoặc hỏi quản trị viên.
asked-back = Quay lại đăng nhập

## Invitations

tab-invitations = Lời mời
invitations-title = Những người chưa từng đăng nhập
invitations-lead = Liên kết trong lời mời dùng được một lần, trong vòng bảy ngày.
invitations-no-mail = Máy chủ này không gửi email, nên hãy tạo liên kết cho từng người và tự gửi cho họ. Để gửi lời mời và liên kết đăng nhập qua email, hãy khởi động máy chủ với --smtp-url và --mail-from.
invitations-beside = Vẫn gửi liên kết qua email khi đã bật đăng nhập một lần
invitations-beside-hint = Khi đó, ai đọc được email của một người đều có thể đăng nhập dưới tên họ mà không qua kiểm tra của nhà cung cấp danh tính. Người có nhóm lấy từ claim không bao giờ nhận được liên kết.
invitations-selected = Mời những người đã chọn
invitations-everyone = Mời tất cả ({ $count })
invitations-everyone-title = Gửi lời mời cho { $count } người?
invitations-everyone-detail = Lời mời được gửi cho mọi người đang hoạt động mà chưa từng đăng nhập, bất kể bộ lọc của danh sách này. Liên kết cũ của họ sẽ hết hiệu lực.
invitations-send = Gửi
invitations-queued = Đã xếp hàng. Danh sách sẽ cập nhật khi từng thư được gửi.
invitations-empty = Mọi người đều đã đăng nhập
invitations-empty-hint = Người mới thêm vào danh bạ sẽ hiện ở đây cho đến khi họ đăng nhập.
invitation = Lời mời
invitation-any = Mọi trạng thái
invitation-of = Mời ngày { $date }
invitation-link = Tạo liên kết
invitation-link-for = Tạo liên kết cho { $name }
invitation-not_invited = Chưa mời
invitation-queued = Đang chờ gửi
invitation-sent = Đã gửi
invitation-link_made = Đã tạo liên kết
invitation-expired = Liên kết hết hiệu lực
invitation-failed = Bị từ chối
invitation-cancelled = Không gửi
audit-noun-invitation = lời mời
audit-field-mailed_links = Liên kết qua email bên cạnh đăng nhập một lần
error-mail_not_configured = Máy chủ này được khởi động mà không có máy chủ thư, nên không gửi email.
error-mailed_links_off = Đăng nhập một lần đang bật, và liên kết qua email chưa được bật kèm theo.
cause-invitees = hãy chọn một số người, hoặc tất cả
